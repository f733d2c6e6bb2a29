//! Reads which modules of a crate name which others.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// The names between `::`. A module's path starts below its crate.
pub type Route = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each name that a `use` brings in stands for.
    aliases: BTreeMap<String, Route>,
    /// Every path in the code. A re-export is not one, since it only passes a name on.
    mentions: Vec<Route>,
}

#[derive(Default)]
pub struct Crate(BTreeMap<Route, Module>);

impl Crate {
    /// Reads the module in `root` and those below it, leaving out `#[cfg(test)]` ones.
    pub fn read(root: &Path) -> Self {
        let mut found = Self::default();
        found.add(Route::new(), tokens_of(root), root.parent().unwrap());
        found
    }

    /// Each module, with each other that defines something that it names.
    pub fn uses(&self) -> BTreeSet<(Route, Route)> {
        let of = |(user, module): (&Route, &Module)| -> Vec<_> {
            let used = module.mentions.iter().filter_map(|path| self.home(user, path, 0));
            used.filter(|used| used != user).map(|used| (user.clone(), used)).collect()
        };
        self.0.iter().flat_map(of).collect()
    }

    fn add(&mut self, route: Route, tokens: TokenStream, folder: &Path) {
        let (mut module, mut children) = (Module::default(), Vec::new());
        module.scan(tokens, &mut children);
        for (name, body) in children {
            let (file, inner) = (folder.join(format!("{name}.rs")), folder.join(&name));
            let file = if file.exists() { file } else { inner.join("mod.rs") };
            let body = body.unwrap_or_else(|| tokens_of(&file));
            self.add([route.clone(), vec![name]].concat(), body, &inner);
        }
        self.0.insert(route, module);
    }

    /// The module that defines `path` as seen from `start`, unless another crate does.
    fn home(&self, start: &Route, path: &[String], depth: usize) -> Option<Route> {
        let mut here = start.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [here.as_slice(), std::slice::from_ref(name)].concat();
            let alias = self.0[&here].aliases.get(name).filter(|_| depth < 16);
            match (name.as_str(), alias) {
                ("crate", _) => here.clear(),
                ("super", _) => _ = here.pop(),
                ("self", _) => {}
                _ if self.0.contains_key(&child) => here = child,
                (_, Some(alias)) => {
                    return self.home(&here, &[alias, &path[index + 1..]].concat(), depth + 1);
                }
                _ if index == 0 => return None,
                _ => break,
            }
        }
        Some(here)
    }
}

fn tokens_of(file: &Path) -> TokenStream {
    let text = fs::read_to_string(file);
    text.unwrap_or_else(|error| panic!("{}: {error}", file.display())).parse().unwrap()
}

impl Module {
    fn scan(&mut self, tokens: TokenStream, children: &mut Vec<(String, Option<TokenStream>)>) {
        let (mut is_public, mut is_test) = (false, false);
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Ident(word) if word == "pub" => {
                    is_public = true;
                    tokens.next_if(|next| matches!(next, TokenTree::Group(_)));
                    continue;
                }
                TokenTree::Punct(mark) if mark.as_char() == '#' => {
                    let attribute = tokens.next_if(|next| matches!(next, TokenTree::Group(_)));
                    is_test |= attribute.is_some_and(|it| it.to_string().contains("cfg (test)"));
                    continue;
                }
                TokenTree::Ident(word) if word == "mod" => {
                    let name = tokens.next().unwrap().to_string();
                    let body = match tokens.next() {
                        Some(TokenTree::Group(body)) => Some(body.stream()),
                        _ => None,
                    };
                    children.extend((!is_test).then_some((name, body)));
                }
                // `use<'a>` is a bound.
                TokenTree::Ident(word) if word == "use" && !is(tokens.peek(), '<') => {
                    let tree = tokens.by_ref().take_while(|token| !is(Some(token), ';'));
                    self.import(Route::new(), tree.collect(), is_public || is_test);
                }
                TokenTree::Ident(word) => {
                    let mut path = vec![word.to_string()];
                    while tokens.next_if(is_double_colon).and_then(|_| tokens.next()).is_some() {
                        let next = tokens.next_if(|next| matches!(next, TokenTree::Ident(_)));
                        path.extend(next.map(|name| name.to_string()));
                    }
                    self.mentions.extend((path.len() > 1).then_some(path));
                }
                TokenTree::Group(group) => self.scan(group.stream(), children),
                _ => {}
            }
            (is_public, is_test) = (false, false);
        }
    }

    fn import(&mut self, prefix: Route, tree: Vec<TokenTree>, only_names: bool) {
        for branch in tree.split(|token| is(Some(token), ',')).filter(|it| !it.is_empty()) {
            let words = branch.iter().filter(|token| matches!(token, TokenTree::Ident(_)));
            let words: Route = words.map(ToString::to_string).collect();
            let own = words.iter().take_while(|word| *word != "as").cloned();
            let mut path: Route = prefix.iter().cloned().chain(own).collect();
            match branch.last() {
                Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                    self.import(path, group.stream().into_iter().collect(), only_names);
                }
                last => {
                    path.pop_if(|name| name == "self");
                    let name = words.last().filter(|name| *name != "self").or(path.last());
                    if let Some(name) = name.filter(|_| !is(last, '*')) {
                        self.aliases.insert(name.clone(), path.clone());
                    }
                    self.mentions.extend((!only_names).then_some(path));
                }
            }
        }
    }
}

fn is(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(mark)) if mark.as_char() == wanted)
}

fn is_double_colon(token: &TokenTree) -> bool {
    let joint = proc_macro2::Spacing::Joint;
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':' && mark.spacing() == joint)
}

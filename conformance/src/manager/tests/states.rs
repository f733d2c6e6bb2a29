//! Which calls a program takes in which state, also from several threads.

use super::*;
use crate::manager::adapter::{Adapter, Imports::Refuse, Program};
use std::sync::{Arc, Barrier};

fn call(adapter: &Adapter, program: &Program, call: Call) -> Result<(), Error> {
    match call {
        Call::Compile => adapter.compile(program),
        Call::Build => adapter.build(program, &[0], "", Refuse).map(drop),
        _ => adapter.link(&[program], &[0], "", Refuse).map(drop),
    }
}

#[rstest]
#[case(spirv, &[], Call::Link, "not compiled")]
#[case(spirv, &[Call::Compile], Call::Compile, "compiled already")]
#[case(spirv, &[Call::Compile, Call::Link, Call::Link], Call::Build, "compiled already")]
#[case(spirv, &[Call::Build, Call::Build], Call::Compile, "built already")]
#[case(spirv, &[Call::Build], Call::Link, "built already")]
#[case(native, &[], Call::Compile, "native code")]
#[case(native, &[], Call::Link, "native code")]
fn a_call_in_the_wrong_state_is_refused(
    #[case] image: fn(&str, &str) -> RuntimeImage,
    #[case] allowed: &[Call],
    #[case] refused: Call,
    #[case] state: &'static str,
) {
    let image = image("app", "k");
    let mut script = Script::new();
    // Every link makes a module, but only the first build does.
    let links = allowed.iter().filter(|call| **call == Call::Link).count();
    for _ in 0..links + usize::from(allowed.contains(&Call::Build)) {
        script.complete(plain(&image));
    }
    let adapter = Adapter::new(&script.driver, TODAY);
    let program = adapter.create(image);
    allowed.iter().for_each(|&next| call(&adapter, &program, next).unwrap());
    let error = Error::WrongState { call: refused, program: "app".into(), state };
    assert_eq!(call(&adapter, &program, refused), Err(error));
}

#[test]
fn a_failed_build_is_not_tried_again() {
    let image = spirv("app", "k");
    let failed = failure("zeModuleCreate", ze_result_t::MODULE_BUILD_FAILURE, "why");
    let mut script = Script::new();
    script.answer_create(0, plain(&image), Err(failed.clone()));
    let adapter = Adapter::new(&script.driver, TODAY);
    let program = adapter.create(image);
    assert_eq!(call(&adapter, &program, Call::Build), Err(failed.into()));
    assert!(matches!(call(&adapter, &program, Call::Build), Err(Error::WrongState { .. })));
}

#[test]
fn empty_lists_are_errors() {
    let script = Script::new();
    let adapter = Adapter::new(&script.driver, TODAY);
    assert!(matches!(adapter.link(&[], &[0], "", Refuse), Err(Error::Invalid(_))));
    assert!(matches!(adapter.dynamic_link(&Modules::new(), &[0]), Err(Error::Invalid(_))));
}

/// A mock serialises its calls; this one returns only when two threads are inside it together.
struct Rendezvous(Barrier, Arc<parking_lot::Mutex<Vec<Create>>>);

impl Driver for Rendezvous {
    fn devices(&self) -> Vec<DeviceInfo> {
        vec![device("pvc", true)]
    }

    fn create_module(&self, _: usize, create: &Create) -> Answer<ModuleHandle> {
        self.0.wait();
        self.1.lock().push(create.clone());
        Ok(ModuleHandle(1))
    }

    fn has_imports(&self, _: ModuleHandle) -> Answer<bool> {
        Ok(false)
    }

    fn dynamic_link(&self, _: &[ModuleHandle], _: bool) -> Answer<()> {
        unreachable!()
    }

    fn native_binary(&self, _: ModuleHandle) -> Answer<Vec<u8>> {
        unreachable!()
    }
}

#[test]
fn threads_link_the_same_programs_in_opposite_orders_at_once() {
    let (a, b) = (spirv("a", "ka +a -b"), spirv("b", "kb +b -a"));
    let seen = Arc::default();
    let driver = Rendezvous(Barrier::new(2), Arc::clone(&seen));
    let images = [a.clone(), b.clone()];
    let (finished, result) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let caches = Caches::default();
        let manager = Manager::new(&driver, &caches, TODAY);
        (0..200).for_each(|_| drop(manager.link_concurrently(&images, 0, 2).unwrap()));
        finished.send(manager.take_trace().calls).unwrap();
    });
    let calls = result.recv_timeout(std::time::Duration::from_secs(120)).expect("a deadlock");
    assert_eq!(calls.iter().filter(|call| **call == Call::Compile).count(), 2 * 200);
    for order in [descriptor(&[&a, &b]), descriptor(&[&b, &a])] {
        assert_eq!(seen.lock().iter().filter(|create| **create == order).count(), 200);
    }
}

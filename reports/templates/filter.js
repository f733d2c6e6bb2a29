const form = document.getElementById("filters");
const rows = [...document.querySelectorAll("tbody")];
const chosen = (id) => document.getElementById(id).value;

function filter() {
  const words = chosen("text").toLowerCase().split(/\s+/);
  for (const row of rows) {
    const text = row.querySelector(".case").textContent.toLowerCase();
    row.hidden = !(
      words.every((word) => text.includes(word)) &&
      ["", ...row.dataset.tags.split(" ")].includes(chosen("status")) &&
      ["", row.dataset.class].includes(chosen("class"))
    );
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("count").value = `${shown} of ${rows.length} cases`;
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
// A browser restores the form's values after a reload.
window.addEventListener("pageshow", filter);

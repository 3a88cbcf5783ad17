const table = document.getElementById("class");
const body = table.tBodies[0];
const headings = [...table.tHead.rows[0].cells];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

document.querySelector("input").addEventListener("input", ({ target }) => {
  for (const row of body.rows) row.hidden = !plain(row.textContent).includes(plain(target.value));
});

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const number = (row) => parseFloat(text(row)) || 0;
  const order = heading.classList.contains("number")
    ? (a, b) => number(a) - number(b)
    : (a, b) => text(a).localeCompare(text(b));
  for (const other of headings) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  body.append(...[...body.rows].sort((a, b) => sign * order(a, b)));
}

for (const heading of headings) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", ({ key }) => key === "Enter" && sortBy(heading));
}

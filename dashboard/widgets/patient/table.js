const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

const button = (verb, target, text, properties = {}) => {
  const made = element("button", properties, text);
  Object.assign(made.dataset, { verb, target });
  return made;
};

const heading = (column, { sorted, falling }) => {
  const ariaSort = column === sorted ? (falling ? "descending" : "ascending") : "none";
  return element("th", { scope: "col", ariaSort }, button("sort", column, column));
};

// Only one row's buttons are stops for Tab. The arrow keys move between rows.
const row = ({ key, status, cells }, isStop) => {
  const [[number], [name]] = cells;
  const tabIndex = isStop ? 0 : -1;
  const drawn = cells.map(([text, note], column) => {
    const content = column === 1 ? button("open", key, text, { tabIndex }) : text;
    return element("td", {}, content, element("small", {}, note));
  });
  const remove = button("remove", key, "✕", { tabIndex, title: "Remove", ariaLabel: `Remove ${number}, ${name}` });
  return element("tr", { className: status }, ...drawn, element("td", {}, remove));
};

export default ({ data, parentElement, setTriggerValue }) => {
  const table = parentElement.querySelector("table");
  const [head, body] = table.children;
  if (table.drawn !== JSON.stringify(data)) {
    table.drawn = JSON.stringify(data);
    const cell = parentElement.activeElement?.parentElement;
    const [rowIndex, cellIndex] = [cell?.parentElement.rowIndex, cell?.cellIndex];
    head.replaceChildren(element("tr", {}, ...data.columns.map((column) => heading(column, data)), element("td")));
    body.replaceChildren(...data.rows.map((each, index) => row(each, index === 0)));
    if (cell) table.rows[Math.min(rowIndex, table.rows.length - 1)].cells[cellIndex].firstChild.focus();
  }
  table.onclick = ({ target }) => {
    const clicked = target.closest("button") ?? target.closest("tbody tr")?.querySelector("button");
    if (clicked) setTriggerValue("action", { ...clicked.dataset });
  };
  body.onkeydown = (event) => {
    const cell = event.target.closest("td");
    const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    const next = step && cell.parentElement[step];
    if (next) {
      event.preventDefault();
      next.cells[cell.cellIndex].firstChild.focus();
    }
  };
  const moveStop = ({ target }) => {
    for (const each of body.querySelectorAll("button")) each.tabIndex = each.closest("tr") === target.closest("tr") ? 0 : -1;
  };
  body.addEventListener("focusin", moveStop);
  return () => body.removeEventListener("focusin", moveStop);
};

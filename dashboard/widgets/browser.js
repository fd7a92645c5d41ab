// Streamlit adds a step to the history for each change of page and each change of parameters, so Back would
// stop at views that nobody saw. Here one action of the visitor's makes one step.
function joinHistorySteps() {
  const push = history.pushState.bind(history);
  let acted = false;
  for (const type of ["pointerdown", "click", "keydown", "input"]) {
    addEventListener(type, () => (acted = true), true);
  }
  history.pushState = (...step) => {
    acted ? push(...step) : history.replaceState(...step);
    acted = false;
  };
}

// A plain link would reload the app, and so forget the visitor's uploads. Streamlit takes this for Forward.
function followLink(event) {
  const link = event.target.closest("a[data-view]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  history.pushState({}, "", link.href);
  dispatchEvent(new PopStateEvent("popstate"));
  if (link.dataset.view === "new") document.querySelector("h1").scrollIntoView({ block: "center" });
}

// Plotly would take a swipe for a drag, and hold the page still. A tap still reaches it, as a click.
function keepSwipe(event) {
  if (event.target.closest(".js-plotly-plot")) event.stopPropagation();
}

// The browser's own copy of Plotly draws the images, so the server needs no browser.
function saveFigure(event) {
  const button = event.target.closest(".save-figure button");
  if (!button) return;
  const { figure, file, title, subtitle } = button.parentElement.dataset;
  const plot = document.querySelector(`.st-key-figure-${figure} .js-plotly-plot`);
  // An image cannot use the page's web font, and labels that were measured in it would be cut off.
  const portable = (key, value) => (key === "family" ? "Arial, sans-serif" : value);
  const layout = JSON.parse(JSON.stringify(plot.layout, portable));
  const room = 40 + 16 * subtitle.split("<br>").length;
  const above = Math.min(...[...plot.querySelectorAll(".nsewdrag")].map((panel) => panel.y.baseVal.value));
  layout.title = { text: title, subtitle: { text: subtitle, font: { size: 11 } }, x: 0, y: 1, yanchor: "top" };
  layout.title.pad = { t: 20, l: 6 };
  layout.margin = { ...layout.margin, t: above + room };
  if (layout.legend?.yref === "container") {
    Object.assign(layout.legend, { xref: "paper", yref: "paper", y: 1.01, yanchor: "bottom" });
  }
  const format = button.dataset.format;
  const size = { width: Math.max(plot.clientWidth, 700), height: plot.clientHeight + room };
  const scale = format === "png" ? 3 : 1;
  window.Plotly.downloadImage({ data: plot.data, layout }, { format, filename: file, scale, ...size });
}

export default ({ data, parentElement, setStateValue }) => {
  if (!window.graphgonetAttached) {
    window.graphgonetAttached = true;
    joinHistorySteps();
    addEventListener("click", followLink);
    addEventListener("click", saveFigure);
    addEventListener("touchstart", keepSwipe, { capture: true, passive: true });
  }
  let reported = data.width;
  const observer = new ResizeObserver(([{ contentRect }]) => {
    const width = Math.min(50 * Math.floor(contentRect.width / 50), data.wide);
    if (width && width !== reported) setStateValue("width", (reported = width));
  });
  parentElement.observer?.disconnect();
  parentElement.observer = observer;
  observer.observe(parentElement);
  return () => observer.disconnect();
};

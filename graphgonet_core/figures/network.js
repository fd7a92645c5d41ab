// Draws `network_data` into `box` with vis-network, which puts labels on a canvas and tooltips in as text.
// `buttons` holds those of ZOOM_BUTTONS.
function drawNetwork(box, buttons, data, onClick) {
  const options = structuredClone(data.options);
  options.nodes.font = { color: getComputedStyle(box).color, ...options.nodes.font };
  const view = new vis.Network(box, structuredClone({ nodes: data.nodes, edges: data.edges }), options);
  const canvas = box.querySelector("canvas");
  let whole = 0; // the scale at which all of it fits

  // A finger scrolls the page until the drawing is enlarged, and then moves the drawing.
  const followZoom = () => {
    const enlarged = view.getScale() > 1.02 * whole;
    canvas.style.touchAction = canvas.parentElement.style.touchAction = enlarged ? "none" : "pan-y";
    box.dataset.scale = view.getScale().toFixed(2);
  };
  // vis-network's own fit leaves wide margins, which a narrow screen cannot spare.
  const fit = () => {
    if (!data.nodes.length || !box.clientWidth || !view.body?.nodes?.[data.nodes[0].id]) return;
    const boxes = data.nodes.map(({ id }) => view.getBoundingBox(id));
    const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    whole = Math.min(1.1, (box.clientWidth - 8) / (right - left), parseInt(data.height) / (bottom - top));
    box.style.height = `${Math.ceil(whole * (bottom - top)) + 16}px`;
    view.moveTo({ position: { x: (left + right) / 2, y: (top + bottom) / 2 }, scale: whole });
    followZoom();
  };
  const zoom = (factor) => {
    const scale = Math.min(4, view.getScale() * factor);
    if (scale <= whole) return fit();
    view.moveTo({ scale });
    followZoom();
  };
  for (const button of buttons.querySelectorAll("[data-zoom]")) button.onclick = () => zoom(+button.dataset.zoom);
  // The wheel is left to scroll the page. With Ctrl, which is also what a touchpad's pinch sends, it zooms.
  canvas.parentElement.addEventListener("wheel", (event) => event.ctrlKey || event.stopPropagation(), true);

  view.on("zoom", followZoom);
  view.on("resize", () => requestAnimationFrame(fit));
  view.on("hoverNode", () => (box.style.cursor = onClick ? "pointer" : ""));
  view.on("blurNode", () => (box.style.cursor = ""));
  view.on("click", ({ nodes }) => nodes.length && onClick?.(nodes[0]));
  view.once("afterDrawing", () =>
    requestAnimationFrame(() => {
      fit();
      box.dataset.drawn = data.nodes.length;
    }),
  );
  return view;
}

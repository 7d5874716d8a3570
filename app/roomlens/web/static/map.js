// The map: a thumbnail for the nearest photo, and a region whose photos are offered for teaching.
const [map, region, preview, form, selected] = ["map", "region", "preview", "selection", "selected"].map(
  (id) => document.getElementById(id),
);
const edges = ["left", "right", "top", "bottom"].map((id) => document.getElementById(id));
const points = [...map.querySelectorAll("[data-photo]")].map((dot) => ({
  dot, x: dot.cx.baseVal.value, y: dot.cy.baseVal.value,
}));
const MOST_EXAMPLES = 200;
let corner = null;

const place = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());

function show(at) {
  const distance = (point) => Math.hypot(point.x - at.x, point.y - at.y);
  const { dot } = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  map.querySelector(".near")?.classList.remove("near");
  dot.classList.add("near");
  preview.querySelector("img").src = form.dataset.thumbnail.replace("ID", dot.dataset.photo);
  preview.querySelector("figcaption").textContent = dot.dataset.label;
  preview.hidden = false;
}

function select() {
  const [left, right, top, bottom] = edges.map((edge) => Number(edge.value));
  const box = { x: left, y: top, width: Math.max(right - left, 0), height: Math.max(bottom - top, 0) };
  for (const [name, value] of Object.entries(box)) region.setAttribute(name, value);
  const inside = points.filter(({ x, y }) => x >= left && x <= right && y >= top && y <= bottom).slice(0, MOST_EXAMPLES);
  selected.replaceChildren(...inside.map(({ dot }) => Object.assign(document.createElement("input"), {
    type: "hidden", name: "photo_id", value: dot.dataset.photo,
  })));
  form.querySelector("button span").textContent = inside.length;
  form.querySelector("button").disabled = !inside.length;
}

map.addEventListener("pointerdown", (event) => {
  map.setPointerCapture(event.pointerId);
  show((corner = place(event)));
});
map.addEventListener("pointermove", (event) => {
  const at = place(event);
  show(at);
  if (!corner) return;
  const span = (axis) => [corner[axis], at[axis]].sort((a, b) => a - b);
  [...span("x"), ...span("y")].forEach((value, edge) => (edges[edge].value = value.toFixed(1)));
  select();
});
map.addEventListener("lostpointercapture", () => (corner = null));
form.addEventListener("input", select);

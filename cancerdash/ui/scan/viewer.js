// Follows pane.js. The cross-hair and the middle of the view are points of the later scan.
const WHEEL_STEP = 40, DRAG_PIXELS = 4, MOST_ZOOM = 12;

class Viewer {
  window = "lung";
  zoom = 1;
  wheeled = 0;
  nudge = [0, 0, 0]; // by which the earlier scan was moved while it was not linked

  constructor(root, data) {
    const [scan] = data.scans, isStack = scan.shape[0] > 1;
    Object.assign(this, { root, data, slider: root.querySelector("input"), output: root.querySelector("output") });
    this.on = { planes: isStack, slab: false, linked: true, calipers: false, outlines: true };
    this.middle = farCorner(scan).map(mm => mm / 2);
    this.cross = pointOf(scan, scan.shape.map(length => length >> 1));
    this.panes = data.scans.flatMap((_, index) => {
      const panes = Object.keys(PLANES).map(name => new Pane(this, index, name));
      const column = Object.assign(document.createElement("div"), { className: "scan" });
      column.append(...panes.map(pane => pane.canvas));
      root.querySelector(".scans").append(column);
      return panes;
    });
    Object.assign(this.slider, { max: scan.shape[0] - 1, hidden: !isStack });
    root.querySelector(".stack").hidden = !isStack;
    root.querySelector("[data-toggle=linked]").hidden = !data.link;
    root.querySelector("[data-window=soft]").disabled = scan.isPicture;
    this.listen();
  }

  get slice() {
    return placeOf(this.data.scans[0], this.cross)[0];
  }

  // A point of the later scan as one of scan `index`, or with `way` -1, back again.
  inScan(index, point, way = 1) {
    return point.map((at, axis) => (index ? at + way * (this.data.link[this.slice][axis] + this.nudge[axis]) : at));
  }

  update(data, send) {
    Object.assign(this, { data, send });
    const mark = data.scans[0].marks.find(mark => mark.selected), [axial] = this.panes;
    if (mark && data.choices !== this.choices) {
      this.cross = pointOf(data.scans[0], mark.place);
      this.nudge = [0, 0, 0];
      if (this.zoom > 1) this.middle = [...this.cross];
      if (this.choices !== undefined) axial.canvas.scrollIntoView({ block: "nearest" });
    }
    this.choices = data.choices;
    if (!this.held) axial.line = null;
    this.draw();
  }

  listen() {
    for (const pane of this.panes) {
      const { canvas } = pane;
      new ResizeObserver(() => this.draw()).observe(canvas);
      canvas.addEventListener("wheel", event => this.wheel(pane, event), { passive: false });
      canvas.onkeydown = event => this.key(pane, event);
      canvas.onpointerdown = event => this.press(pane, event);
      canvas.onpointermove = event => this.drag(pane, event);
      canvas.onpointerup = () => this.release(pane);
    }
    this.slider.oninput = () => this.step(this.panes[0], this.slider.valueAsNumber - this.slice);
    for (const button of this.root.querySelectorAll("button")) button.onclick = () => this.choose(button.dataset);
  }

  choose({ window, toggle, zoom }) {
    if (window) this.window = window;
    if (toggle) this.on[toggle] = !this.on[toggle];
    // A projection makes things look larger, so nothing is measured on one.
    if (toggle === "calipers") this.on.slab = false;
    if (toggle === "slab") this.on.calipers = false;
    if (zoom) this.magnify(Number(zoom), (this.middle = [...this.cross]));
    this.panes[0].canvas.focus({ preventScroll: true });
    this.draw();
  }

  wheel(pane, event) {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) {
      return this.magnify(event.deltaY < 0 ? 1.15 : 1 / 1.15, this.inScan(pane.index, pane.pointAt(event), -1));
    }
    // A notch of a mouse is one slice, and a trackpad's many small steps add up to one.
    this.wheeled += event.deltaMode ? event.deltaY * WHEEL_STEP : event.deltaY;
    if (Math.abs(this.wheeled) < WHEEL_STEP) return;
    this.step(pane, Math.sign(this.wheeled));
    this.wheeled = 0;
  }

  key(pane, event) {
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -9999, End: 9999 }[event.key];
    const zoom = { "+": "1.5", "=": "1.5", "-": "0.667", 0: "0" }[event.key];
    if (event.ctrlKey || event.metaKey || !(step || zoom)) return;
    event.preventDefault();
    if (step) this.step(pane, step);
    else this.choose({ zoom });
  }

  step({ index, through }, by) {
    const moved = this.on.linked ? 0 : index, scan = this.data.scans[moved];
    const point = this.inScan(moved, this.cross), place = placeOf(scan, point);
    place[through] = clamp(Math.round(place[through]) + by, 0, scan.shape[through] - 1);
    (moved ? this.nudge : this.cross)[through] += pointOf(scan, place)[through] - point[through];
    this.draw();
  }

  press(pane, event) {
    if (event.button || pane.shown === undefined) return;
    pane.canvas.setPointerCapture(event.pointerId);
    this.held = { point: pane.pointAt(event), x: event.clientX, y: event.clientY, moved: false };
  }

  drag(pane, event) {
    const held = this.held;
    if (!held || (!held.moved && Math.hypot(event.clientX - held.x, event.clientY - held.y) < DRAG_PIXELS)) return;
    const point = pane.pointAt(event), pixel = point => placeOf(pane.scan, point).slice(1);
    if (this.on.calipers && pane === this.panes[0]) {
      pane.line = { slice: pane.shown, start: pixel(held.point), end: pixel(point) };
    } else if (this.zoom > 1) {
      this.middle = this.within(this.middle.map((at, axis) => at + held.point[axis] - point[axis]));
    } else if (pane.name !== "axial") this.aim(pane, point);
    held.moved = true;
    this.draw();
  }

  release(pane) {
    const held = this.held, isEarlier = pane.index > 0;
    this.held = null;
    if (held?.moved && pane.line) {
      const { slice, start, end } = pane.line;
      this.send("act", { isEarlier, place: [slice, ...start], end: [slice, ...end] });
    }
    if (!held || held.moved) return;
    const place = [pane.shown, ...placeOf(pane.scan, held.point).slice(1)];
    if (pane.name !== "axial") this.aim(pane, held.point);
    else if (!this.on.calipers && place.every((at, axis) => at >= 0 && at <= pane.scan.shape[axis] - 1)) {
      this.send("act", { isEarlier, place, slab: this.on.slab });
    }
  }

  aim(pane, point) {
    const [scan] = this.data.scans;
    this.cross = pointOf(scan, placeOf(scan, this.within(this.inScan(pane.index, point, -1))));
    this.draw();
  }

  within(point) {
    return farCorner(this.data.scans[0]).map((far, axis) => clamp(point[axis], 0, far));
  }

  magnify(factor, about) {
    const before = this.zoom, far = farCorner(this.data.scans[0]);
    this.zoom = clamp(before * factor, 1, MOST_ZOOM);
    this.middle = about.map((at, axis) => (this.zoom < 1.01 ? far[axis] / 2 : at + ((this.middle[axis] - at) * before) / this.zoom));
    this.draw();
  }

  draw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      for (const button of this.root.querySelectorAll("[data-window], [data-toggle]")) {
        button.ariaPressed = button.dataset.window === this.window || this.on[button.dataset.toggle] === true;
      }
      for (const pane of this.panes) pane.canvas.hidden = pane.name !== "axial" && !this.on.planes;
      for (const pane of this.panes) pane.draw();
      const { shown, scan } = this.panes[0];
      this.slider.value = this.slice;
      if (shown !== undefined && !scan.isPicture) this.output.value = `Slice ${shown + 1} of ${scan.shape[0]}, z ${scan.zMm[shown]} mm`;
    });
  }
}

// Streamlit calls this on every run of the page, and the viewer must outlive the calls.
export default function ({ parentElement, data, setTriggerValue }) {
  const scans = parentElement.querySelector(".scans");
  scans.viewer ??= new Viewer(parentElement, data);
  scans.viewer.update(data, setTriggerValue);
}

// A point is [down the body, down the slice, across it], in mm from the middle of a scan's first voxel.
// A place is the same in voxels: [slice, row, col].
const WINDOWS = { lung: [-1350, 150], soft: [-160, 240] };
const COLOURS = { accepted: "#35d0e6", suggested: "#ffb000", calipers: "#9dff70", cross: "#ffffff80" };
// The axes that run through, down and across each view, and its sides: left, right, top and bottom.
const PLANES = {
  axial: { through: 0, axes: [1, 2], sides: "RLAP", ahead: 40 },
  coronal: { through: 1, axes: [0, 2], sides: "RL", ahead: 3 },
  sagittal: { through: 2, axes: [0, 1], sides: "AP", ahead: 3 },
};
const AT_ONCE = 3; // images requested together

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function pointOf({ depths, spacing }, [slice, row, col]) {
  return [depths[Math.round(slice)], row * spacing[1], col * spacing[2]];
}

function placeOf({ depths, spacing }, [depth, down, across]) {
  const below = depths.findIndex(each => each >= depth), after = below < 0 ? depths.length - 1 : below;
  const slice = after && depth - depths[after - 1] < depths[after] - depth ? after - 1 : after;
  return [slice, down / spacing[1], across / spacing[2]];
}

const farCorner = scan => pointOf(scan, scan.shape.map(length => length - 1));

// Fetches the images nearest to the wanted one first, and forgets those far from it.
class Images {
  held = new Map();
  asked = new Set();

  constructor(addressOf, count, ahead, arrived) {
    Object.assign(this, { addressOf, count, ahead, arrived });
  }

  want(wanted) {
    this.wanted = wanted;
    for (const number of this.held.keys()) if (Math.abs(number - wanted) > 3 * this.ahead) this.held.delete(number);
    for (let step = 0; step <= 2 * this.ahead && this.asked.size < AT_ONCE; step++) {
      const number = wanted + (step % 2 ? (step + 1) / 2 : -step / 2);
      if (number >= 0 && number < this.count && !this.held.has(number) && !this.asked.has(number)) this.fetch(number);
    }
  }

  async fetch(number) {
    this.asked.add(number);
    try {
      const response = await fetch(this.addressOf(number));
      if (!response.ok) return;
      this.held.set(number, new Int16Array(await response.arrayBuffer()));
    } finally {
      this.asked.delete(number);
    }
    if (number === this.wanted) this.arrived();
    this.want(this.wanted);
  }
}

// One view of one scan. Everything that views share, such as the cross-hair and the zoom, is the viewer's.
class Pane {
  constructor(viewer, index, name) {
    Object.assign(this, { viewer, index, name, ...PLANES[name], canvas: document.createElement("canvas") });
    Object.assign(this.canvas, { tabIndex: 0, role: "img", ariaLabel: `${index ? "Earlier " : ""}CT, ${name}`, pane: this });
    const images = (query, ahead) => new Images(
      number => `${this.scan.address}/${number}?plane=${name}${query}`, this.scan.shape[this.through], ahead, () => viewer.draw());
    this.images = { plain: images("", this.ahead), slab: images("&slab", Math.min(this.ahead, 8)) };
  }

  get scan() {
    return this.viewer.data.scans[this.index];
  }

  // Screen pixels to a mm. Both scans have the same, so that sizes can be compared by eye.
  get scale() {
    const [scan] = this.viewer.data.scans, far = farCorner(scan), room = [this.canvas.clientHeight, this.canvas.clientWidth];
    return this.viewer.zoom * Math.min(...this.axes.map((axis, way) => room[way] / (far[axis] + scan.spacing[axis])));
  }

  toScreen(point) {
    const middle = this.viewer.inScan(this.index, this.viewer.middle), scale = this.scale;
    const [y, x] = this.axes.map(axis => (point[axis] - middle[axis]) * scale);
    return [this.canvas.clientWidth / 2 + x, this.canvas.clientHeight / 2 + y];
  }

  pointAt(event) {
    const point = this.viewer.inScan(this.index, this.viewer.cross), box = this.canvas.getBoundingClientRect();
    const [x, y] = this.toScreen(point);
    point[this.axes[0]] += (event.clientY - box.top - y) / this.scale;
    point[this.axes[1]] += (event.clientX - box.left - x) / this.scale;
    return point;
  }

  draw() {
    if (this.canvas.hidden) return;
    const cross = this.viewer.inScan(this.index, this.viewer.cross), at = cross[this.through], slack = this.scan.spacing[this.through];
    const isCovered = at > -slack && at < farCorner(this.scan)[this.through] + slack;
    this.develop(clamp(Math.round(placeOf(this.scan, cross)[this.through]), 0, this.scan.shape[this.through] - 1));
    if (this.shown !== undefined) this.paint(cross, isCovered);
  }

  // Until the wanted image arrives the last one stays, with its own marks and number.
  develop(number) {
    const images = this.images[this.viewer.on.slab ? "slab" : "plain"];
    images.want(number);
    const hu = images.held.get(number);
    if (!hu || (hu === this.hu && this.window === this.viewer.window)) return;
    const width = this.scan.shape[this.axes[1]], pixels = new ImageData(width, hu.length / width);
    const [low, high] = WINDOWS[this.viewer.window], words = new Uint32Array(pixels.data.buffer), gain = 255 / (high - low);
    for (let at = 0; at < hu.length; at++) words[at] = 0xff000000 | (0x010101 * (clamp((hu[at] - low) * gain, 0, 255) | 0));
    this.image ??= new OffscreenCanvas(pixels.width, pixels.height);
    this.image.getContext("2d").putImageData(pixels, 0, 0);
    Object.assign(this, { hu, shown: number, window: this.viewer.window });
  }

  paint(cross, isCovered) {
    const { canvas, scan, viewer, image } = this, pen = canvas.getContext("2d"), { clientWidth: width, clientHeight: height } = canvas;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "600 13px sans-serif", textAlign: "center", textBaseline: "middle", lineJoin: "round" });
    if (!isCovered) return write(pen, "Not in this scan", [width / 2, height / 2], "white");
    const [down, across] = this.axes.map(axis => scan.spacing[axis] * this.scale);
    pen.drawImage(image, ...this.toScreen(scan.spacing.map(mm => -mm / 2)), image.width * across, image.height * down);
    if (viewer.on.planes && viewer.on.outlines) {
      const [x, y] = this.toScreen(cross), gap = Math.max(12, 16 * this.scale);
      for (const [right, below] of [[1, 0], [-1, 0], [0, 1], [0, -1]]) {
        trace(pen, [gap, 9999].map(far => [x + right * far, y + below * far]), COLOURS.cross, 1);
      }
    }
    const edges = [[10, height / 2], [width - 10, height / 2], [width / 2, 12], [width / 2, height - 12]];
    if (scan.sidesKnown) [...this.sides].forEach((side, at) => write(pen, side, edges[at], "white"));
    if (viewer.on.outlines) for (const mark of scan.marks) this.paintMark(pen, mark);
    if (this.name !== "axial") return;
    for (const line of [...scan.marks.flatMap(mark => mark.lines), ...(this.line ? [this.line] : [])]) this.paintLine(pen, line);
    pen.textAlign = "left";
    if (viewer.data.link) write(pen, this.index ? `Earlier, ${this.shown + 1}` : "Now", [6, 12], "white");
  }

  paintMark(pen, mark) {
    const colour = mark.accepted ? COLOURS.accepted : COLOURS.suggested, centre = pointOf(this.scan, mark.place);
    const [x, y] = this.toScreen(centre), reach = mark.radius * this.scale + 5;
    const box = [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]].map(([right, below]) => [x + right * reach, y + below * reach]);
    let lines = [];
    if (this.name !== "axial") {
      if (Math.abs(this.shown * this.scan.spacing[this.through] - centre[this.through]) <= Math.max(mark.radius, 1)) lines = [box];
    } else if (mark.outlines[this.shown]) {
      lines = mark.outlines[this.shown].map(line => line.map(pixel => this.toScreen(pointOf(this.scan, [0, ...pixel]))));
    } else if (mark.place[0] === this.shown) lines = [box];
    for (const line of lines) trace(pen, line, colour, mark.selected ? 1.75 : 1, mark.accepted ? [] : [5, 3]);
    if (lines.length) write(pen, mark.label, [x, Math.min(...lines.flat().map(point => point[1])) - 10], colour);
  }

  paintLine(pen, { slice, start, end }) {
    if (slice !== this.shown) return;
    const points = [start, end].map(pixel => pointOf(this.scan, [0, ...pixel])), ends = points.map(point => this.toScreen(point));
    const mm = Math.hypot(...points[0].map((at, axis) => at - points[1][axis]));
    trace(pen, ends, COLOURS.calipers, 1.5);
    write(pen, `${mm.toFixed(1)} mm`, [ends[1][0] + 34, ends[1][1] - 10], COLOURS.calipers);
  }
}

function trace(pen, points, strokeStyle, lineWidth, dashes = []) {
  Object.assign(pen, { strokeStyle, lineWidth });
  pen.setLineDash(dashes);
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

function write(pen, text, at, fillStyle) {
  Object.assign(pen, { fillStyle, strokeStyle: "black", lineWidth: 3 });
  pen.setLineDash([]);
  pen.strokeText(text, ...at);
  pen.fillText(text, ...at);
}

// The job's graph: buttons over a drawing of the streams, which can be zoomed and walked.

import { byId, html, redraw, styled, svg } from "#dom";
import { LEGIBLE, NODE_WIDTH, curve, layouts } from "#layout";
import { findingsAt, nodeClasses, nodeContents } from "#nodes";

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class GraphView {
  #frame = byId("graph");
  #canvas = html("div.canvas");
  /** @type {import("#layout").Layout} */
  #layout = { width: 0, height: 0, nodes: [], edges: [] };
  /** @type {HTMLElement[]} */
  #nodes = [];
  /** @type {{run: string, within: ReturnType<typeof layouts>} | null} */
  #layouts = null;
  #scale = 1;
  /** Until then, the scale follows the window. */
  #wasZoomed = false;
  /** @type {number | null} */
  #chosen = null;
  #choose;

  /** @param {(operator: number) => void} choose */
  constructor(choose) {
    this.#choose = choose;
    byId("zoom-in").onclick = () => this.#zoom(this.#scale * 1.25);
    byId("zoom-out").onclick = () => this.#zoom(this.#scale / 1.25);
    byId("zoom-fit").onclick = () => {
      const tallest = parseFloat(getComputedStyle(this.#frame).maxHeight);
      this.#zoom(Math.min(this.#fitting(), (tallest - 2) / this.#layout.height));
    };
    this.#frame.onkeydown = (event) => this.#walk(event);
  }

  /**
   * @param {Job} job
   * @param {Answer | null} answer
   * @param {number | null} chosen
   */
  show(job, answer, chosen) {
    if (this.#layouts?.run !== job.run) {
      [this.#layouts, this.#wasZoomed] = [{ run: job.run, within: layouts(job) }, false];
    }
    const layout = this.#layouts.within(this.#frame.offsetWidth);
    const isNew = layout !== this.#layout;
    if (isNew) this.#build(job, layout);
    const scale = this.#wasZoomed ? this.#scale : Math.max(this.#fitting(), LEGIBLE);
    if (isNew || scale !== this.#scale) this.#scaleTo(scale);

    const isWalked = this.#nodes.some((node) => node === document.activeElement);
    job.operators.forEach((operator, id) => {
      const [node, found] = [this.#nodes[id], findingsAt(operator, answer)];
      node.className = nodeClasses(operator, answer);
      node.ariaPressed = String(id === chosen);
      node.tabIndex = (isWalked ? node === document.activeElement : id === (chosen ?? 0)) ? 0 : -1;
      redraw(node, [operator, found], () => nodeContents(operator, found));
    });
    if (chosen !== this.#chosen) {
      this.#chosen = chosen;
      if (!isWalked) this.#centre();
    }
  }

  /**
   * @param {Job} job
   * @param {import("#layout").Layout} layout
   */
  #build(job, layout) {
    this.#layout = layout;
    const { width, height, nodes, edges } = layout;
    this.#nodes = nodes.map(({ x, y, height }, id) => styled(
      html("button", { title: job.operators[id].name, click: () => this.#choose(id) }),
      { left: `${x - NODE_WIDTH / 2}px`, top: `${y - height / 2}px`,
        width: `${NODE_WIDTH}px`, height: `${height}px` }));
    const head = { id: "head", viewBox: "0 0 8 8", refX: 7, refY: 4, orient: "auto" };
    this.#canvas = html("div.canvas", {},
      svg("svg", { width, height, "aria-hidden": true },
        svg("marker", { ...head, markerWidth: 5, markerHeight: 5 },
          svg("path", { d: "M0 0L8 4L0 8z" })),
        edges.map(({ points }) => svg("path", { d: curve(points), "marker-end": "url(#head)" })),
        edges.map(({ label, at }) => label && svg("text", { x: at.x, y: at.y }, label))),
      this.#nodes);
    this.#frame.replaceChildren(html("div.extent", {}, this.#canvas));
  }

  #fitting() {
    return Math.min(1, (this.#frame.clientWidth - 1) / this.#layout.width);
  }

  /** @param {number} scale */
  #zoom(scale) {
    this.#wasZoomed = true;
    this.#scaleTo(Math.min(Math.max(scale, 0.05), 2));
  }

  /** @param {number} scale */
  #scaleTo(scale) {
    this.#scale = scale;
    this.#canvas.style.transform = `scale(${this.#scale})`;
    styled(/** @type {HTMLElement} */ (this.#canvas.parentElement), {
      width: `${this.#layout.width * this.#scale}px`,
      height: `${this.#layout.height * this.#scale}px`,
    });
    this.#centre();
  }

  #centre() {
    const { x, y } = this.#layout.nodes[this.#chosen ?? 0] ?? this.#layout.nodes[0];
    const { clientWidth, clientHeight } = this.#frame;
    this.#frame.scrollTo(x * this.#scale - clientWidth / 2, y * this.#scale - clientHeight / 2);
  }

  /**
   * Moves the focus to the nearest operator in an arrow's direction.
   * @param {KeyboardEvent} event
   */
  #walk(event) {
    const from = this.#nodes.findIndex((node) => node === event.target);
    if (!(event.key in ARROWS) || event.altKey || from < 0) return;
    event.preventDefault();
    const [[dx, dy], origin] = [ARROWS[event.key], this.#layout.nodes[from]];
    const costs = this.#layout.nodes.map(({ x, y }) => {
      const ahead = (x - origin.x) * dx + (y - origin.y) * dy;
      const aside = Math.abs((x - origin.x) * dy + (y - origin.y) * dx);
      return ahead > 1 ? ahead + 2 * aside : Infinity;
    });
    const least = Math.min(...costs);
    if (least === Infinity) return;
    const next = this.#nodes[costs.indexOf(least)];
    [this.#nodes[from].tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  }
}

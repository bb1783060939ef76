// Where operators and streams go.

import { Graph, layout } from "#dagre";

export const NODE_WIDTH = 164;
/** Below this scale names are hard to read, so a large graph scrolls instead. */
export const LEGIBLE = 0.72;

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {object} Layout
 * @property {number} width
 * @property {number} height
 * @property {(Point & {height: number})[]} nodes their centres
 * @property {{points: Point[], label: string, at: Point}[]} edges
 */

/** @param {Operator} operator */
const heightOf = ({ inputs, watched, mayDrop }) =>
  66 + 20 * (watched ? Math.max(inputs.length + Number(mayDrop !== null), 1) : 1);

/**
 * @param {Job} job
 * @param {"LR" | "TB"} rankdir
 * @returns {Layout}
 */
function laidOut(job, rankdir) {
  const graph = new Graph({ multigraph: true });
  const ranksep = rankdir === "LR" ? 22 : 44;
  graph.setGraph({ rankdir, nodesep: 16, edgesep: 12, ranksep, marginx: 14, marginy: 16 });
  job.operators.forEach((operator, id) => {
    graph.setNode(String(id), { width: NODE_WIDTH, height: heightOf(operator) });
  });
  job.edges.forEach(({ from, to, label }, id) => {
    const size = label ? { width: Math.min(label.length, 16) * 6, height: 14, labelpos: "c" } : {};
    graph.setEdge(String(from), String(to), size, String(id));
  });
  layout(graph);
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    nodes: job.operators.map((_, id) => graph.node(String(id))),
    edges: job.edges.map(({ from, to, label }, id) => {
      const { points, x, y } = graph.edge(String(from), String(to), String(id));
      if (rankdir === "TB") {
        // From a side, it would run behind the neighbours.
        const [above, below] = [graph.node(String(from)), graph.node(String(to))];
        points[0].y = above.y + above.height / 2;
        points[points.length - 1].y = below.y - below.height / 2;
      }
      return { points, label: label.length > 16 ? `${label.slice(0, 15)}…` : label, at: { x, y } };
    }),
  };
}

/**
 * Gives the layout for a width: left to right, unless that is much too wide and the other way is
 * narrower. Each is worked out once.
 * @param {Job} job
 */
export function layouts(job) {
  const across = laidOut(job, "LR");
  /** @type {Layout | undefined} */
  let down;
  return (/** @type {number} */ room) => {
    if (across.width * LEGIBLE <= room) return across;
    down ??= laidOut(job, "TB");
    return down.width < across.width ? down : across;
  };
}

/**
 * A smooth path from the first to the last.
 * @param {Point[]} points
 */
export function curve(points) {
  const bends = points.slice(1, -1).map(({ x, y }, at) => {
    const next = points[at + 2];
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  const [first, last] = [points[0], points[points.length - 1]];
  return `M${first.x} ${first.y}${bends.join("")}L${last.x} ${last.y}`;
}

// Makes elements. Strings only ever become text nodes.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | ((event: any) => void)>} Props */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Props} props attributes, and listeners by their events' names
 * @param {(Child | Child[])[]} children
 */
function filled(element, props, children) {
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name.startsWith("aria-") || (value !== false && value !== null)) {
      element.setAttribute(name, String(value));
    }
  }
  element.append(...present(children.flat()));
  return element;
}

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @param {string} selector a tag and its classes, such as "p.quiet"
 * @param {Props} props
 * @param {...(Child | Child[])} children
 */
export function html(selector, props = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = filled(document.createElement(tag), props, children);
  element.classList.add(...classes.filter(Boolean));
  return element;
}

/**
 * @param {string} tag
 * @param {Props} props
 * @param {...(Child | Child[])} children
 */
export function svg(tag, props, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), props, children);
}

/**
 * The page's policy allows no style attribute, but it allows this.
 * @param {HTMLElement} element
 * @param {Partial<CSSStyleDeclaration>} style
 */
export function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Redraws only if `state` has changed, so that a live page leaves a selection alone. Focus and
 * scrolling stay with the element that has the same `data-key`.
 * @param {HTMLElement} parent
 * @param {unknown} state
 * @param {() => Child[]} draw
 */
export function redraw(parent, state, draw) {
  const text = JSON.stringify(state);
  if (shown.get(parent) === text) return;
  shown.set(parent, text);
  const keyed = () => [.../** @type {NodeListOf<HTMLElement>} */ (
    parent.querySelectorAll("[data-key]"))];
  const before = new Map(keyed().map((old) => [old.dataset.key, {
    left: old.scrollLeft, top: old.scrollTop, hasFocus: old === document.activeElement,
  }]));
  parent.replaceChildren(...present(draw()));
  for (const element of keyed()) {
    const old = before.get(element.dataset.key);
    if (old?.left || old?.top) element.scrollTo(old.left, old.top);
    if (old?.hasFocus) element.focus({ preventScroll: true });
  }
}

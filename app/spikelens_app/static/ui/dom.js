// Builds elements. Strings become text nodes, so that users' text can never become markup.

/** @typedef {Node | string | null | undefined | false} Child */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, any>} attributes Functions become handlers; null and false are omitted.
 * @param {(Child | Child[])[]} children
 */
function fillElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.replace(/^on/, ""), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value != null && value !== false) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {string} selector A tag name followed by class names, such as "p.note".
 * @param {Record<string, any>} attributes
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElement}
 */
export function createElement(selector, attributes = {}, ...children) {
  const [tagName, ...classNames] = selector.split(".");
  const element = fillElement(document.createElement(tagName), attributes, children);
  if (classNames.length) element.classList.add(...classNames);
  return element;
}

/**
 * @param {string} tagName
 * @param {Record<string, any>} attributes
 * @param {(Child | Child[])[]} children
 * @returns {SVGElement}
 */
export function createSvgElement(tagName, attributes = {}, ...children) {
  return fillElement(document.createElementNS(SVG_NAMESPACE, tagName), attributes, children);
}

/**
 * @param {Child | Child[]} label
 * @param {(event: MouseEvent) => unknown} onClick
 * @param {Record<string, any>} attributes
 */
export function createButton(label, onClick, attributes = {}) {
  const button = createElement("button", { type: "button", onclick: onClick, ...attributes }, label);
  return /** @type {HTMLButtonElement} */ (button);
}

/** @param {Record<string, any>} attributes */
export function createInput(attributes) {
  return /** @type {HTMLInputElement} */ (createElement("input", attributes));
}

/**
 * @param {string} selector
 * @param {ParentNode} root
 * @returns {HTMLElement}
 */
export function getElement(selector, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`No element matches ${selector}.`);
  return element;
}

/**
 * @param {Element} button
 * @param {boolean} isPressed
 */
export function setPressed(button, isPressed) {
  button.setAttribute("aria-pressed", String(isPressed));
}

/**
 * Calls `listener` when the size of `element` changes.
 * @param {Element} element
 * @param {() => void} listener
 */
export function observeSize(element, listener) {
  // Changing the layout inside the observer's own callback is reported as an error.
  new ResizeObserver(() => requestAnimationFrame(listener)).observe(element);
}

export function prefersReducedMotion() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

export function isPhoneLayout() {
  return matchMedia("(max-width: 700px)").matches;
}

/**
 * Return the element that the page must have.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} at ${selector}`);
  return element;
}

/**
 * Return the data that the server put in the page.
 * @param {string} id
 * @returns {any}
 */
export function pageData(id) {
  return JSON.parse(find(`#${id}`, HTMLScriptElement).text);
}

/**
 * Change an element's text only if it differs, so that screen readers do not repeat it.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Show a message, or hide its element if there is none.
 * @param {HTMLElement} element
 * @param {string | null} text
 */
export function showText(element, text) {
  element.hidden = !text;
  setText(element, text ?? "");
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} text
 */
export function withText(tag, text) {
  const element = document.createElement(tag);
  element.textContent = text;
  return element;
}

/** @returns {Record<string, string>} the header that Django asks of every POST */
export function csrfHeader() {
  return { "X-CSRFToken": find("[name=csrfmiddlewaretoken]", HTMLInputElement).value };
}

// What the other scripts share. The page joins them all into one module.

const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const theme = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const unique = (values) => [...new Set(values)];

const data = JSON.parse($("#data").textContent);

/** Build an element. Strings become text nodes, so no name is ever parsed as HTML. */
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const swatch = (colour) => element("i", { className: "swatch", style: `background: ${colour}` });
const tag = (text, tone) => element("span", { className: `tag ${tone}` }, text);

/** Fill a menu from [value, text] pairs, keeping the choice if it is still on offer. */
function offer(select, options) {
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  if (options.some(([value]) => value === chosen)) select.value = chosen;
}

/** Read a number as Python wrote it: null or "nan" is undefined, and "inf" is infinite. */
const number = (value) => Number(String(value ?? NaN).replace(/^(-?)inf$/, "$1Infinity"));
const meanOf = (row, metric) => number(row.scores[metric]?.mean);

function rounded(metric, value) {
  if (Number.isNaN(value)) return "–";
  return value.toFixed(data.metrics[metric].decimals).replace("Infinity", "inf").replace("-", "−");
}

// Pieces that several sections use. lit-html sets every value as text, never as markup.

import { html, nothing } from "lit-html";
import { choose, state } from "state.js";

export const swatch = (colour) => html`<i class="swatch" style="background: ${colour}"></i>`;
export const tag = (text, tone = "") => html`<span class="tag ${tone}">${text}</span>`;
export const named = (row) => html`<span class="name">${swatch(row.colour)}${row.label}</span>`;
export const note = (...sentences) =>
  html`<p class="note">${sentences.filter(Boolean).join(" ")}</p>`;

export const section = (id, title, body, tools = nothing) => html`
  <section id=${id}>
    <div class="heading"><h2>${title}</h2>${tools}</div>
    ${body}
  </section>`;

/** A menu of [value, text] pairs. */
export const menu = (id, label, options, chosen, onChoice) => html`
  <label>${label}
    <select id=${id} autocomplete="off" @change=${(event) => onChoice(event.target.value)}>
      ${options.map(
        ([value, text]) =>
          html`<option value=${value} .selected=${value === chosen}>${text}</option>`,
      )}
    </select>
  </label>`;

/** Words and what they mean, as [word, meaning] pairs. */
export const glossary = (entries) => html`
  <ul class="glossary">
    ${entries.map(([word, meaning]) => html`<li><b>${word}</b> ${meaning}</li>`)}
  </ul>`;

/** The first `most` items, which keeps the page quick, and a button for as many again. */
export function firstOf(items, most, id, noun = "rows") {
  if (items.length <= most) return [items, nothing];
  const shown = most * (1 + state.more.filter((each) => each === id).length);
  const rest = items.length - shown;
  const more = rest > 0 ? [...state.more, id] : state.more.filter((each) => each !== id);
  const text = rest > 0 ? `Show more ${noun} (${rest} left)` : `Show fewer ${noun}`;
  const button = html`<button class="more" @click=${() => choose({ more })}>${text}</button>`;
  return [items.slice(0, shown), button];
}

export function save(href, name) {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// The leader's margin over each other row that is shown, drawn as intervals on one scale.

import { html, nothing } from "lit-html";
import { data } from "data.js";
import { firstOf, glossary, named, note, section, tag } from "parts.js";
import { contest } from "significance.js";
import { counted, rounded } from "values.js";

const FEW_SCENES = 15;
const MOST_RIVALS = 12;
const OUTCOMES = {
  behind: [
    "bad",
    "means that this row is worse than the leader: the whole interval is above zero.",
  ],
  "cannot tell": [
    "",
    "means that the interval includes zero, so on other images this row might be as good or better.",
  ],
  "within seed spread": [
    "warn",
    "means that the leader is better on these images, but by less than a score varies from seed to seed.",
  ],
  "not tested": ["", "means that there is only one scene, or that some image has no finite score."],
};

export function leads({ board, metric, compared }) {
  const result = board && contest(board, metric, compared);
  if (!result) return nothing;
  const [listed, more] = firstOf(result.leads, MOST_RIVALS, "leads");
  const least = Math.min(0, ...listed.map((lead) => lead.low ?? 0));
  const span = Math.max(0, ...listed.map((lead) => lead.high ?? 0)) - least || 1;
  const place = (value) => `${(100 * (value - least)) / span}%`;

  const figures = ({ mean, low, high, wins }, tone) => {
    const marks = Object.entries({ zero: 0, low, mean, high });
    const style = marks.map(([name, value]) => `--${name}: ${place(value)}`).join(";");
    return html`
      <td class="count">${rounded(metric, mean)}</td>
      <td class="range ${tone}"><div style=${style}><i></i></div></td>
      <td class="count">${rounded(metric, low)} to ${rounded(metric, high)}</td>
      <td class="count">${wins} of ${board.count}</td>`;
  };
  const line = (lead) => {
    const [tone] = OUTCOMES[lead.outcome];
    return html`
      <tr>
        <td class="prose">${named(lead.rival)}</td>
        <td>${tag(lead.outcome, tone)}</td>
        ${lead.mean === undefined ? html`<td colspan="4"></td>` : figures(lead, tone)}
      </tr>`;
  };
  const used = Object.entries(OUTCOMES).filter(([name]) => listed.some((l) => l.outcome === name));
  const body = html`
    <p id="verdict">${result.verdict}</p>
    <div class="card scroll">
      <table>
        <thead><tr>
          <th>row</th><th>verdict</th><th class="count">behind by</th><td class="range"></td>
          <th class="count">${100 * data.confidence}% interval</th><th class="count">worse on</th>
        </tr></thead>
        <tbody>${listed.map(line)}</tbody>
      </table>
    </div>
    ${more} ${glossary(used.map(([name, [, meaning]]) => [name, meaning]))}
    ${note(
      "Rows are compared scene by scene, with seeds averaged first, by Student's t.",
      `Rows are picked after seeing the scores, so Bonferroni's correction covers the`,
      `${counted(metric.pairs, "pair")} of the whole leaderboard, whatever the filter.`,
      "The intervals allow for the choice of images, not for the luck of a seed.",
      new Set(board.scenes).size < FEW_SCENES &&
        "With so few scenes, they also lean on the differences being normally distributed.",
    )}`;
  return section("leads", "Is the lead real?", body);
}

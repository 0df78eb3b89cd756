// The leader's margin over each other row, drawn as intervals on one scale.

const FEW_IMAGES = 15;
const TONES = { ahead: "good", "cannot tell": "warn", "within seed spread": "warn" };

function drawLeads({ board, metric, rows }) {
  const contest = board?.contests[metric];
  $("#leads").hidden = !contest;
  if (!contest) return;
  $("#verdict").textContent = contest.verdict;
  $("#pairs").textContent = contest.pairs > 1 ? `all ${contest.pairs} pairs of rows` : "one pair";
  $("#few").hidden = board.images >= FEW_IMAGES;

  const labels = new Set(rows.map((row) => row.label));
  const leads = contest.leads.filter((lead) => labels.has(lead.rival));
  const least = Math.min(0, ...leads.map((lead) => lead.low ?? 0));
  const span = Math.max(0, ...leads.map((lead) => lead.high ?? 0)) - least || 1;
  const place = (value) => `${(100 * (value - least)) / span}%`;

  const lines = leads.map(({ rival, outcome, mean, low, high, wins }) => {
    const tone = TONES[outcome] ?? "";
    const line = element(
      "tr",
      {},
      element("td", { className: "prose" }, rival),
      element("td", {}, tag(outcome, tone)),
    );
    if (mean === null) {
      line.append(element("td", { colSpan: 4 }));
      return line;
    }
    const marks = Object.entries({ zero: 0, low, mean, high });
    const style = marks.map(([name, value]) => `--${name}: ${place(value)}`).join(";");
    const figure = (text) => element("td", { className: "score" }, text);
    line.append(
      figure(rounded(metric, mean)),
      element("td", { className: `range ${tone}` }, element("div", { style }, element("i"))),
      figure(`${rounded(metric, low)} to ${rounded(metric, high)}`),
      figure(`${wins} of ${board.images}`),
    );
    return line;
  });
  $("#leads tbody").replaceChildren(...lines);
}

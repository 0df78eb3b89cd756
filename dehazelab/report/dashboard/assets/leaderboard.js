// Sorting and filtering of the tables that the template wrote, and their downloads.

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(header) {
  const table = header.closest("table");
  const order = header.getAttribute("aria-sort");
  const descending = order ? order === "ascending" : header.dataset.best === "1";
  for (const other of $$("th", table)) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");

  const entries = $$("tbody tr", table).map((line) => {
    const { dataset, textContent: text } = line.cells[header.cellIndex];
    return { line, text, value: number(dataset.value ?? (text || null)), blank: /^–?$/.test(text) };
  });
  const compare = (a, b) => a.value - b.value || collator.compare(a.text, b.text);
  entries.sort((a, b) => a.blank - b.blank || (descending ? compare(b, a) : compare(a, b)));
  table.tBodies[0].append(...entries.map((entry) => entry.line));
}

function download(suffix) {
  const href = URL.createObjectURL(new Blob([data.exports[suffix]], { type: "text/plain" }));
  element("a", { href, download: `leaderboard${suffix}` }).click();
}

function drawLeaderboard({ board, rows, colour }) {
  $$(".board").forEach((panel, index) => {
    panel.hidden = data.boards[index] !== board;
    if (panel.hidden) return;
    for (const line of $$("tbody tr", panel)) {
      const row = board.rows[line.dataset.row];
      line.hidden = !rows.includes(row);
      line.title = row.folders.join("\n");
      $(".swatch", line).style.background = colour(row);
    }
    const count = (among) => among.filter((row) => !row.baseline).length;
    const matches = `${count(rows)} of ${count(board.rows)} rows match the filter.`;
    $(".shown", panel).textContent = rows.length < board.rows.length ? matches : "";
  });
}

for (const header of $$(".board th")) header.onclick = () => sortBy(header);
for (const button of $$("[data-export]")) button.onclick = () => download(button.dataset.export);

// Plotly takes its colours as values, so charts are drawn again when the page turns light or dark.
function drawCharts() {
  const [ink, rule] = ["--ink", "--rule"].map((name) => getComputedStyle(document.body).getPropertyValue(name));
  const axis = { gridcolor: rule, zerolinecolor: rule, linecolor: rule };
  const look = { paper_bgcolor: "transparent", plot_bgcolor: "transparent", font: { color: ink }, xaxis: axis, yaxis: axis };
  for (const figure of document.querySelectorAll("[data-chart]")) {
    const { data, layout } = JSON.parse(figure.dataset.chart);
    Plotly.react(figure, data, { ...layout, template: { layout: look } }, { displayModeBar: false, responsive: true });
  }
}

// First once the page is laid out, so that each chart knows its width.
drawCharts();
matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", drawCharts);

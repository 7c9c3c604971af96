// Asks for a run whenever the connection is back. Streamlit does not, so a server that has lost the session would
// leave the old page standing, with sliders that do nothing.
export default function ({ setTriggerValue }) {
  const app = document.querySelector("[data-test-connection-state]");
  const watcher = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") setTriggerValue("reconnected", true);
  });
  watcher.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return () => watcher.disconnect();
}

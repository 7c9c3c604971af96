// Plotly selects the point that was hovered over last. A finger does not hover, so that is the point tapped before.
function hover({ target, touches: [{ clientX, clientY }] }) {
  if (target.matches?.(".nsewdrag")) target.dispatchEvent(new MouseEvent("mousemove", { clientX, clientY, bubbles: true }));
}

export default function () {
  document.addEventListener("touchstart", hover, true);
  return () => document.removeEventListener("touchstart", hover, true);
}

// Each part of a file is a line of JSON and then its bytes. Parts mount in any order, and may mount again.
const deliveries = (window.elsewiseDeliveries ??= new Map());
const SAVED = "saved";
const MS_TO_START_SAVING = 60_000;

export default function ({ data }) {
  const end = data.indexOf("\n".charCodeAt(0));
  const { delivery, name, place, parts } = JSON.parse(new TextDecoder().decode(data.subarray(0, end)));
  const arrived = deliveries.get(delivery) ?? [];
  if (arrived === SAVED) return;
  arrived[place] = data.subarray(end + 1);
  const whole = Object.keys(arrived).length === parts;
  deliveries.set(delivery, whole ? SAVED : arrived);
  if (!whole) return;

  const href = URL.createObjectURL(new Blob(arrived, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), MS_TO_START_SAVING);
}

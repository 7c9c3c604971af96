async function unpacked(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

export default function ({ data: { name, label, frames } }) {
  if (shelf.get(name)?.label === label) return;
  const preview = { label, frames: [] };
  shelf.set(name, preview);
  unpacked(frames).then((all) => (preview.frames = all));
}

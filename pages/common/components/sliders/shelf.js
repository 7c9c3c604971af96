// By control: {label, frames}. Previews arrive apart from the sliders, so that no answer waits for them.
const shelf = (window.elsewisePreviews ??= new Map());

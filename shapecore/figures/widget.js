// The live figure. plotly.js comes from the kernel, once, in a widget that all figures share.
export default {
  async render({ model, el }) {
    if (!globalThis.Plotly) {
      const library = await model.widget_manager.get_model(model.get("library"));
      if (!globalThis.Plotly) new Function("define", library.get("value"))(); // hidden from any AMD loader
    }
    const holder = el.appendChild(document.createElement("div"));
    holder.className = "shapecore-panels";
    const update = () => shapecore.draw(holder, JSON.parse(model.get("panels")));
    const watcher = new IntersectionObserver(([entry]) => entry.isIntersecting && update());
    watcher.observe(holder); // the text colour and the width are known only once it is on the page
    model.on("change:panels", update);
    return () => {
      watcher.disconnect();
      holder.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
    };
  },
};

// Draws the panels that sliders.py describes. The live widget, Colab and the built pages share this file.
globalThis.shapecore = {
  // Bring the plots inside `holder` up to date with `panels`, in the page's own text colour.
  draw(holder, panels) {
    const color = getComputedStyle(holder).color;
    while (holder.children.length < panels.length) {
      const cell = holder.appendChild(document.createElement("div"));
      cell.appendChild(document.createElement("div")).className = "shapecore-title";
      const plot = cell.appendChild(document.createElement("div"));
      new ResizeObserver(() => plot.data && plot.offsetParent && Plotly.Plots.resize(plot)).observe(cell);
    }
    panels.forEach((panel, k) => {
      holder.children[k].className = panel.wide ? "shapecore-wide" : "";
      holder.children[k].firstChild.textContent = panel.title;
    });
    return Promise.all(panels.map((panel, k) => {
      const { data, layout } = structuredClone(panel); // Plotly writes into what it is given
      const plot = holder.children[k].lastChild;
      plot.style.height = `${layout.height}px`;
      plot.style.maxHeight = panel.aspect ? `calc(${100 * panel.aspect}cqw + 18px)` : ""; // pictures shrink on a phone
      delete layout.height;
      return Plotly.react(plot, data, { ...layout, font: { color, size: 12 } }, { displayModeBar: false });
    }));
  },

  // A built page has no kernel, so a figure carries the panels of every position of its sliders.
  async mount(figure) {
    const bytes = Uint8Array.from(atob(figure.dataset.frames), (letter) => letter.charCodeAt(0));
    const unzipped = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    const { pool, frames, labels } = await new Response(unzipped).json();
    const sliders = [...figure.querySelectorAll("input")];
    const update = async () => {
      let frame = 0;
      sliders.forEach((slider, k) => {
        frame = frame * labels[k].length + slider.valueAsNumber;
        slider.nextElementSibling.textContent = slider.ariaValueText = labels[k][slider.valueAsNumber];
      });
      const panels = frames[frame].map(([rest, ...traces]) => ({ ...pool[rest], data: traces.map((k) => pool[k]) }));
      await this.draw(figure.querySelector(".shapecore-panels"), panels);
      figure.dataset.frame = frame;
    };
    figure.addEventListener("input", update);
    new MutationObserver(update).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    await update();
  },
};

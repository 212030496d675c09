document.addEventListener("DOMContentLoaded", () => {
  // Figures are drawn as they come into view, which keeps long pages quick to open.
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      shapecore.mount(target);
    }
  }, { rootMargin: "1500px" });
  document.querySelectorAll(".shapecore-figure[data-frames]").forEach((figure) => watcher.observe(figure));
});

const KEY = "page";

/** What `remember` kept before this tab was reloaded, or `{}`. */
export function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY)) ?? {};
  } catch {
    return {};
  }
}

/** Keeps what `describe` returns whenever the tab is left: a phone may drop a hidden tab. */
export function remember(describe) {
  const keep = () => {
    try {
      sessionStorage.setItem(KEY, JSON.stringify(describe()));
    } catch {
      // Storage is switched off.
    }
  };
  addEventListener("pagehide", keep);
  document.addEventListener("visibilitychange", keep);
}

// Installs the service worker that keeps the site for use with no network.

import { trusted } from "page/site/trust.js";

export async function keepForOffline() {
  try {
    await navigator.serviceWorker.register(trusted("offline.js"));
  } catch {
    // Plain HTTP, some private windows and some frames have no service workers. The site works online.
  }
}

// Browsers with Trusted Types start a Worker only from an address that a policy has passed.

/** @type {{ createScriptURL: (address: string) => string } | undefined} */
const policy = /** @type {any} */ (globalThis).trustedTypes?.createPolicy("ublc-site", {
  createScriptURL: (/** @type {string} */ address) => address,
});

/**
 * The address must be one of the page's own, and never the user's text.
 * @param {string} address
 */
export const trusted = (address) => policy?.createScriptURL(address) ?? address;

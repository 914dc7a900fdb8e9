export const UNREACHABLE_MESSAGE = "The server cannot be reached; check the connection and try again.";

/**
 * Resolves a path under `lens/`, without the page's `user:password@`, which fetch rejects.
 * @param {string} path
 */
export function buildUrl(path) {
  return location.origin + new URL(`../../${path}`, import.meta.url).pathname;
}

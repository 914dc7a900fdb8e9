// Runs site/backend.py in Pyodide. It posts its loading progress, then "ready", then each reply.

const RUNTIME_URL = new URL("../../runtime/", import.meta.url).href;

/** @returns {Promise<{model: string | null, files: Blob[]}>} in the order of the manifest's sizes */
async function downloadRuntime() {
  const { model, sizes } = await (await fetch(`${RUNTIME_URL}manifest.json`)).json();
  const totalBytes = Object.values(sizes).reduce((sum, size) => sum + size);
  let loadedBytes = 0;

  /** @param {string} name */
  async function downloadFile(name) {
    const response = await fetch(RUNTIME_URL + name);
    const counter = new TransformStream({
      transform(chunk, controller) {
        postMessage((loadedBytes += chunk.length) / totalBytes);
        controller.enqueue(chunk);
      },
    });
    return new Response(response.body?.pipeThrough(counter)).blob();
  }

  return { model, files: await Promise.all(Object.keys(sizes).map(downloadFile)) };
}

async function startBackend() {
  const [{ model, files }, { loadPyodide }] = await Promise.all([
    downloadRuntime(),
    import(`${RUNTIME_URL}pyodide.mjs`),
  ]);
  const [compressedWasm, packages] = files;
  // Pyodide fetches its WebAssembly by name, and the site holds it compressed.
  const wasm = compressedWasm.stream().pipeThrough(new DecompressionStream("gzip"));
  const wasmResponse = new Response(wasm, { headers: { "content-type": "application/wasm" } });
  const fetchFile = fetch.bind(self);
  self.fetch = async (url, options) =>
    String(url).endsWith(".wasm") ? wasmResponse : fetchFile(url, options);

  const pyodide = await loadPyodide({ indexURL: RUNTIME_URL, env: { PYTHON_CPU_COUNT: "1" } });
  pyodide.unpackArchive(await packages.arrayBuffer(), "zip", { extractDir: "/packages" });
  pyodide.pyimport("sys").path.append("/packages");
  pyodide.FS.chdir("/packages");
  return pyodide.pyimport("spikelens_app.site.bootstrap").start_backend(model ?? undefined);
}

/** @param {any} backend */
function serveCalls(backend) {
  onmessage = ({ data: { method, parameters, buffers } }) => {
    try {
      const reply = backend.call_method(method, parameters, buffers);
      postMessage(reply.toJs());
      reply.destroy();
    } catch (error) {
      console.error(error);
      postMessage(["error", new TextEncoder().encode("Something went wrong; please reload the page.")]);
    }
  };
  postMessage("ready");
}

startBackend().then(serveCalls, reportError);

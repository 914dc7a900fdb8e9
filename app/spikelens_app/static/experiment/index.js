// The Experiment tab: a picker over its tools, each of which is mounted when it is first shown.

import { registerUrlParameter, setParameters, state, subscribe } from "../store/store.js";
import { createSegmented } from "../ui/controls.js";
import { createElement } from "../ui/dom.js";
import { mountModelComparison, mountWordComparison } from "./comparison.js";
import { mountSandbox } from "./sandbox.js";
import { mountWhatIf } from "./what-if.js";

registerUrlParameter("tool");

const TOOLS = [
  { name: "what-if", label: "What if", mount: mountWhatIf },
  { name: "words", label: "Two words", mount: mountWordComparison },
  { name: "models", label: "Two models", mount: mountModelComparison },
  { name: "sandbox", label: "Sandbox", mount: mountSandbox },
];

function getToolName() {
  return (TOOLS.find(({ name }) => name === state.parameters.tool) ?? TOOLS[0]).name;
}

/** @param {HTMLElement} panel */
export function mountExperiment(panel) {
  /** @type {[string, string][]} */
  const options = TOOLS.map(({ name, label }) => [name, label]);
  const picker = createSegmented("Experiment", options, (tool) =>
    setParameters({ tool }, { history: "push" }),
  );
  panel.append(createElement("div.tool-picker", {}, picker.element));
  subscribe(["parameters"], () => picker.setValue(getToolName()));

  for (const { name, mount } of TOOLS) {
    const container = createElement("div.tool", { "data-tool": name });
    const isVisible = () => state.tab === "experiment" && getToolName() === name;
    panel.append(container);
    subscribe(["tab", "parameters"], () => {
      container.hidden = !isVisible();
      if (container.hidden || container.dataset.mounted) return;
      container.dataset.mounted = "true";
      mount(container, isVisible);
    });
  }
}

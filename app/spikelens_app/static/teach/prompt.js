// What the visitor is told at each point of a teaching session.

/**
 * @typedef {Pick<import("./session.js").TeachingSession,
 *   "word" | "takes" | "phase" | "status" | "refusal" | "trialKeyword">} SessionState
 * @typedef {{text: string, tone: "plain" | "problem" | "success", action: string | null}} Prompt
 */

/**
 * @param {SessionState} session
 * @returns {Prompt} `action` labels the button that opens the microphone again
 */
export function buildPrompt({ word, takes, phase, status, refusal, trialKeyword }) {
  const quotedWord = `“${word}”`;
  const remainingCount = takes.filter((take) => !take).length;
  /** @type {(text: string, tone?: Prompt["tone"], action?: string | null) => Prompt} */
  const createPrompt = (text, tone = "plain", action = null) => ({ text, tone, action });

  if (phase === "refused") return createPrompt(refusal, "problem");
  if (phase === "fitting") return createPrompt(`Learning ${quotedWord}…`);
  if (status === "opening") return createPrompt("Opening the microphone…");
  if (phase === "taught") {
    if (status) return createPrompt(`It has learned ${quotedWord}. Say it once more to try it.`, "success");
    if (trialKeyword === null) return createPrompt(`It has learned ${quotedWord}.`, "success", "Try it");
    if (trialKeyword === word) {
      return createPrompt(
        `It heard ${quotedWord}! That works in uploads and live mode too.`,
        "success",
        "Say it again",
      );
    }
    const advice = `If you said ${quotedWord}, redo the take that looks least like the others.`;
    return createPrompt(`It heard “${trialKeyword}”. ${advice}`, "plain", "Say it again");
  }
  if (!status)
    return createPrompt(refusal || "The microphone is off.", refusal ? "problem" : "plain", "Continue");
  if (refusal) return createPrompt(`${refusal} Say ${quotedWord}.`, "problem");
  if (remainingCount === takes.length) {
    return createPrompt(`Say ${quotedWord} ${remainingCount} times, with a pause after each.`);
  }
  return createPrompt(
    `Say ${quotedWord} ${remainingCount === 1 ? "once more" : `${remainingCount} more times`}.`,
  );
}

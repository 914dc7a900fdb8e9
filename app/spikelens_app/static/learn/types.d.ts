// The JSON of the "lesson" view.

type QuestionStep = {
  key: string;
  title: string;
  text: string[];
  equation: string;
  question: string;
  choices: string[];
  correct_index: number;
  answer: string;
  question_figure: Figure;
  answer_figure: Figure;
  /** Frames that lead up to `answer_figure`. */
  animation: Figure[];
  spotlight: string[];
};
/** A step about a part that the model lacks. */
type UnsupportedStep = { key: string; title: string; reason: string };
type LessonStep = QuestionStep | UnsupportedStep;

// The page's state, and the JSON that the views in spikelens_app/views return.

/** One neuron at one step of a stage. */
type Cell = { stage: string; neuron: number; step: number };
/** First step, end step, first band and end band of a part of the spectrogram. */
type Region = [number, number, number, number];
/** The close-up: a time range in ms, and optionally its bottom row. */
type Zoom = { start: number; span: number; row?: number };
type Tab = "explore" | "learn" | "experiment" | "study";

type Junction = {
  nar: boolean;
  pad: "right" | "left";
  reduce: "tr" | "pool" | "none";
  window: number;
  hop: number;
};
type NetworkOverrides = { junctions: Junction[]; delays: boolean };
type EnergyConstants = { accumulate_pj: number; multiply_pj: number };
type TaughtWordPayload = { word: string; weights: string; offset: number };
type SegmentPayload = { start: number; end: number; window_start: number; audio: string };
type ModelDescription = {
  name: string;
  overrides: NetworkOverrides | null;
  taught_words: TaughtWordPayload[];
};
type AnalysisRequest = {
  model: ModelDescription;
  example: string | null;
  segment: SegmentPayload | null;
  silenced: Region[];
  energy_constants: EnergyConstants | null;
};

type Prediction = { keyword: string; confidence: number; sure: boolean };
type RecordingView = {
  seconds: number;
  hint: string;
  selected: number;
  segments: (Prediction & { segment: SegmentPayload; is_word: boolean })[];
};
/** `labelledBy` is the JSON of the model description that its segments' predictions hold for. */
type Recording = RecordingView & { id: number; title: string; labelledBy: string };

type Config = {
  default_model: string;
  default_example: string;
  models: Record<string, string>;
  examples: Record<string, { voice?: string; failure?: string }>;
  limits: { megabytes: number; seconds: number };
  max_silenced_regions: number;
  colors: Record<string, { light: string; dark: string }>;
};

type StageView = {
  name: string;
  kind: "input" | "module" | "nar" | "tr" | "pool";
  label: string;
  map_label: string;
  text: string;
  sources: string[];
  step_count: number;
  step_ms: number;
  neuron_count: number;
  spike_count: number;
  /** Its rows are in the model's fixed order: see `neurons` and `rows`. */
  cells: CellsLayer;
  /** The neuron in each row. */
  neurons: number[];
  /** The row of each neuron. */
  rows: number[];
  /** The cell to show until the visitor picks one. */
  focus: Cell;
  shortcuts: [string, Cell][];
  /** NAR only: the range of steps at which the skip is padding. */
  padding?: [number, number];
  /** TR and pooling only: the range of source steps of each step. */
  windows?: [number, number][];
  has_tail?: boolean;
};

type EnergyView = EnergyConstants & {
  network_uj: number;
  front_end_uj: number;
  front_end_operations: number;
  modules: {
    name: string;
    label: string;
    spike_count: number;
    mean_fan_out: number;
    accumulations: number;
    multiplications: number;
    energy_uj: number;
  }[];
};

type AnalysisView = Prediction & {
  near_miss: string | null;
  model_title: string;
  keywords: string[];
  ranked: [string, number][];
  /** Each label's probability at each step of the readout. */
  evidence: [string, number[]][];
  readout_step_ms: number;
  energy: EnergyView;
  junctions: Junction[];
  front_end: {
    band_hz: number[];
    thresholds_db: number[];
    /** Each band's level below the peak, band after band. */
    attenuation: Uint8Array;
    attenuation_unit_db: number;
  };
  /** Every stage but the readout. */
  stages: StageView[];
  /** By stage name, and "network", "sound" and "energy". */
  figures: Record<string, Figure>;
  wav: string;
};

/** The keys that decide which analysis is shown. Only `load` changes them. */
type Subject = {
  example: string | null;
  recording: Recording | null;
  segmentIndex: number;
  model: string;
  overrides: NetworkOverrides | null;
  taughtWords: Record<string, TaughtWordPayload[]>;
  silenced: Region[];
  energyConstants: EnergyConstants | null;
};

type State = Subject & {
  config: Config;
  view: AnalysisView | null;
  busy: boolean;
  activity: string | null;
  tab: Tab;
  lesson: number;
  pick: string;
  cell: Cell | null;
  masked: Cell | null;
  spotlight: string[] | null;
  zoom: Zoom | null;
  cursor: number | null;
  /** How far the map has filled, in ms, while a new word travels through it. */
  fillTime: number | null;
  playing: boolean;
  /** A new object each time that the word on show should fill the map. */
  fillRequest: { muted: boolean } | null;
  unit: "steps" | "ms";
  marks: boolean;
  largeText: boolean;
  /** null follows the system's setting. */
  dark: boolean | null;
  parameters: Record<string, string | undefined>;
};

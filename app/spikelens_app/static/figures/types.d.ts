// Figures as spikelens.analysis.figures.spec defines them.

type Axis = {
  start: number;
  end: number;
  label?: string;
  ticks?: [number, string][] | null;
  cells?: boolean;
  step_ms?: number | null;
};

type PointShape = "dot" | "ring" | "cross" | "square";
type Extents = { x0: number[]; y0: number[]; x1: number[]; y1: number[]; color: string };

type CellsLayer = {
  type: "Cells";
  /** Row after row. It is base64 until `decodeFigure` has run. */
  values: Uint8Array;
  column_count: number;
  row_count: number;
  scale: "spikes" | "level";
  x: number;
  y: number;
  stage?: string | null;
  sparse?: boolean;
  /** Ranges of columns that are drawn close together, when cells are large. */
  groups?: [number, number][];
};
type LineLayer = { type: "Line"; x: number[]; y: number[]; color: string; width: number; dashed?: boolean };
type PointsLayer = {
  type: "Points";
  x: number[];
  y: number[];
  color: string;
  size: number | number[];
  shape: PointShape;
};
type SegmentsLayer = Extents & { type: "Segments"; width: number | number[]; dashed?: boolean };
type RectanglesLayer = Extents & { type: "Rectangles"; opacity?: number | number[]; outline?: boolean };
type LabelsLayer = {
  type: "Labels";
  x: number[];
  y: number[];
  text: string[];
  color: string;
  anchor: "start" | "middle" | "end";
  bold?: boolean;
  scale?: number;
};
type Layer = CellsLayer | LineLayer | PointsLayer | SegmentsLayer | RectanglesLayer | LabelsLayer;

type Panel = {
  x: Axis;
  y: Axis;
  layers: Layer[];
  title: string;
  weight: number;
  operator?: string;
  marks?: Layer[];
};
type KeyEntry = { label: string; color: string; shape: PointShape | "line" | "dash" };
type Figure = {
  name: string;
  title: string;
  panels: Panel[];
  caption: string;
  key: KeyEntry[];
  description: string;
  direction: "row" | "column";
  marks_key?: KeyEntry[];
};

/** A rectangle in pixels. */
type Box = { left: number; top: number; width: number; height: number };
/** A panel's plotting area, with its mapping from data coordinates to pixels. */
type Frame = Box & { panel: Panel; toX(x: number): number; toY(y: number): number };
/** A position in a figure: the index of a panel, and data coordinates in it. */
type FigurePoint = { panel: number; x: number; y: number };

type RenderStyle = {
  fontSize: number;
  /** Device pixels per pixel, to which small cells are snapped. */
  pixelRatio: number;
  unit: "steps" | "ms";
  getColor(name: string): string;
};

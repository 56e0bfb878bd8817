export class Terminal {
  constructor(options: Record<string, unknown>);
  readonly cols: number;
  readonly rows: number;
  options: { fontSize: number };
  open(parent: HTMLElement): void;
  resize(cols: number, rows: number): void;
  write(data: string): void;
  attachCustomKeyEventHandler(handles: (event: KeyboardEvent) => boolean): void;
  attachCustomWheelEventHandler(handles: (event: WheelEvent) => boolean): void;
  dispose(): void;
}

interface EditorApi {
  postMessage(message: unknown): void;
  getState(): unknown;
  setState(state: unknown): void;
}

declare function acquireVsCodeApi(): EditorApi;

const editor = acquireVsCodeApi();

/** A page's line to the extension. Both message types are declared once, beside the code that answers them. */
export interface Host<Incoming, Outgoing, State> {
  send(message: Outgoing): void;
  /** Starts listening and tells the extension so, which answers with what to show. */
  listen(receive: (message: Incoming) => void): void;
  /** What was saved before the view was hidden or the window reloaded. */
  restore(): State | undefined;
  save(state: State): void;
}

export function connectToHost<Incoming, Outgoing, State = never>(): Host<Incoming, Outgoing, State> {
  return {
    send: (message) => editor.postMessage(message),
    listen(receive) {
      window.addEventListener('message', (event: MessageEvent<Incoming>) => receive(event.data));
      editor.postMessage({ type: 'ready' });
    },
    restore: () => editor.getState() as State | undefined,
    save: (state) => editor.setState(state),
  };
}

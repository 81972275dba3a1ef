import { render } from 'preact';
import { Capture, type CaptureState } from '../recorder/capture';
import { RecorderView } from '../recorder/recorder-view';
import { Connection } from './connection';
import './page.css';

let connection: Connection | undefined;
const capture = new Capture((message) => connection?.send(message), show);

async function main(): Promise<void> {
  const token = location.hash.slice(1);
  history.replaceState(null, '', location.pathname + location.search);
  connection = await Connection.claim(token, ({ type }) => {
    if (type === 'stop') capture.end({ type: 'stopped' });
  });
  window.addEventListener('pagehide', () => connection?.sendLast({ type: 'closed' }));
  window.addEventListener('keydown', ({ key, target }) => {
    if (key === 'Escape') capture.end({ type: 'discarded' });
    // On a button, Enter presses that button.
    if (key === 'Enter' && !(target instanceof HTMLButtonElement)) capture.end({ type: 'stopped' });
  });
  await capture.start();
}

function show(state: CaptureState): void {
  render(
    <>
      <RecorderView state={state} onEnd={(ending) => capture.end(ending)} />
      {state.type === 'recording' && <p class="keys">Enter stops. Escape discards.</p>}
    </>,
    document.body,
  );
}

main().catch(() => show({ type: 'failed', reason: 'this link was already used, or has expired' }));

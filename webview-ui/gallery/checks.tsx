import type { PackView } from '../../src/features/gallery/views';
import type { Check } from '../../src/features/handoff/model';
import { capitalized, Notice, withCommands } from './parts';

const CHECK_NAMES = { pixels: 'Check of the pages', state: 'Check of the briefing' };
const RESTORE_ICONS = {
  verified: 'pass-filled',
  unverified: 'warning',
  failed: 'error',
  'stood-aside': 'circle-slash',
};

/** How the checks went, and whatever went wrong with the pack, its restore or its handoff. */
export function Checks({ pack }: { pack: PackView }) {
  const { handoff, restore } = pack;
  return (
    <>
      {!handoff && !restore && (
        <p class="muted">This pack has not been sent. A restore or a handoff checks that the model can read it.</p>
      )}
      {restore && (
        <Notice icon={RESTORE_ICONS[restore.outcome]}>{withCommands(capitalized(restore.explanation))}</Notice>
      )}
      {handoff?.status === 'running' && <Notice icon="loading">The handoff has not finished.</Notice>}
      {handoff?.status === 'cancelled' && <Notice icon="circle-slash">The handoff was cancelled.</Notice>}
      {handoff?.status === 'failed' && <Notice icon="error">The handoff failed. {handoff.error}</Notice>}
      {handoff?.earlierAcks
        .filter((ack) => !ack.passed)
        .map((ack) => (
          <CheckResult ack={ack} earlier />
        ))}
      {handoff?.acks.map((ack) => (
        <CheckResult ack={ack} earlier={false} />
      ))}
      {pack.warnings.map((warning) => (
        <Notice icon="warning">{warning}</Notice>
      ))}
    </>
  );
}

function CheckResult({ ack, earlier }: { ack: Check; earlier: boolean }) {
  return (
    <Notice icon={ack.passed ? 'pass-filled' : earlier ? 'warning' : 'error'}>
      {CHECK_NAMES[ack.name]}: {ack.passed ? 'passed' : 'failed'}
      {earlier && ` at the ${ack.density} density`}
      <br />
      <span class="muted">{ack.detail}</span>
    </Notice>
  );
}

import type { PackView } from '../../src/features/gallery/views';
import type { Check } from '../../src/features/handoff/model';
import { Notice } from './parts';

const CHECK_NAMES = { pixels: 'Check of the pages', state: 'Check of the briefing' };
const RESTORE_RESULTS = {
  verified: { icon: 'pass-filled', text: 'The agent got this pack after a compaction, and passed the check.' },
  unverified: { icon: 'warning', text: 'The agent got this pack after a compaction, and has not taken the check.' },
  failed: { icon: 'error', text: 'The agent got this pack after a compaction, and failed the check.' },
  'stood-aside': { icon: 'circle-slash', text: 'This pack was not sent.' },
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
        <Notice icon={RESTORE_RESULTS[restore.outcome].icon}>
          {RESTORE_RESULTS[restore.outcome].text}
          <br />
          <span class="muted">{restore.reason}</span>
        </Notice>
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

import { render, type ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { GalleryModel, PackView, SharedModel } from '../../src/features/gallery/views';
import { counted, formatNumber } from '../../src/support/text';
import { Worth } from '../shared/worth';
import './base.css';
import { Checks } from './checks';
import { ContextChart, RestoreList } from './context-chart';
import { FileList } from './file-list';
import { FillingBars } from './filling-bars';
import './gallery.css';
import { useModel } from './hooks';
import { host } from './host';
import { PageGrid } from './page-grid';
import { capitalized, formatTime, Icon, NoPack, Notice } from './parts';

const HANDOFF_BADGES = { running: 'Unverified', done: 'Verified', failed: 'Failed', cancelled: 'Cancelled' };

render(<Gallery />, document.body);

function Gallery() {
  const model = useModel<GalleryModel>(host);
  const [saved, setSaved] = useState(host.restore() ?? { query: '', closed: [] });
  useEffect(() => host.save(saved), [saved]);
  if (!model) return null;
  const { pack, context } = model;
  if (!pack) return <NoPack model={model} send={(request) => host.send(request)} />;

  const section = (title: string, content: ComponentChildren) => {
    const others = saved.closed.filter((name) => name !== title);
    const open = others.length === saved.closed.length;
    const toggle = () => setSaved({ ...saved, closed: open ? [...others, title] : others });
    return (
      <section aria-label={title}>
        <h2>
          <button aria-expanded={open} onClick={toggle}>
            <Icon name={open ? 'chevron-down' : 'chevron-right'} />
            {title}
          </button>
        </h2>
        {open && <div class="stack">{content}</div>}
      </section>
    );
  };
  return (
    <main class="gallery">
      <Heading pack={pack} model={model} />
      {section(
        'Pages',
        <PageGrid model={model} pack={pack} query={saved.query} onQuery={(query) => setSaved({ ...saved, query })} />,
      )}
      {pack.files.length > 0 && section('Files', <FileList files={pack.files} />)}
      {context?.worth &&
        section(pack.restore ? 'After this restore' : 'After the last restore', <Worth worth={context.worth} />)}
      {context &&
        section('Context', [
          <ContextChart context={context} />,
          <RestoreList restores={context.restores} shownId={pack.id} />,
          <FillingBars context={context} />,
        ])}
      {section('Checks', <Checks pack={pack} />)}
    </main>
  );
}

function Heading({ pack, model: { chosen, busy, problem } }: { pack: PackView; model: SharedModel }) {
  const size = pack.pages.length > 0 ? counted(pack.pages.length, 'page') : 'Text only';
  return (
    <header class="stack">
      <div>
        <h1>
          <span class="clipped" title={pack.title}>
            {pack.title || 'Untitled session'}
          </span>
          {pack.draft && <span class="badge">Draft</span>}
          {pack.restore && <span class="badge">{capitalized(pack.restore.check)}</span>}
          {pack.handoff && <span class="badge">{HANDOFF_BADGES[pack.handoff.status]}</span>}
        </h1>
        <p class="muted">
          {size} · {formatNumber(pack.tokens.total)} tokens · {pack.restore && 'restored '}
          <time>{formatTime(pack.restore?.time ?? pack.createdAt)}</time>
        </p>
      </div>
      <div class="actions">
        <button class="button" onClick={() => host.send({ type: 'open', to: { tab: 'briefing' } })}>
          Briefing
        </button>
        <button class="button" onClick={() => host.send({ type: 'open', to: { tab: 'review' } })}>
          Review
        </button>
      </div>
      {busy && <Notice icon="loading">{busy}</Notice>}
      {problem && <Notice icon="error">{problem}</Notice>}
      {chosen && (
        <Notice icon="history">
          This is a pack that you opened.{' '}
          <button class="link" onClick={() => host.send({ type: 'followSession' })}>
            Follow the active session
          </button>
        </Notice>
      )}
    </header>
  );
}

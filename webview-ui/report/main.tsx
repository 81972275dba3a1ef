import { render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ReportRequest, ReportUpdate } from '../../src/front/extension/memory/messages';
import type { ReportView } from '../../src/features/report/sections';
import { connectToHost } from '../shared/host';
import { Worth } from '../shared/worth';
import { Chart } from './chart';
import './report.css';

const PERIODS = [7, 30, 90];

interface Filter {
  all: boolean;
  days?: number;
}

const host = connectToHost<ReportUpdate, ReportRequest, Filter>();

render(<Page />, document.body);

function Page() {
  const [filter, setFilter] = useState<Filter>();
  const [hasProject, setHasProject] = useState(true);
  const [status, setStatus] = useState('');
  const [report, setReport] = useState<ReportView>();
  const measure = (chosen: Filter) => {
    setFilter(chosen);
    setStatus('Measuring…');
    host.save(chosen);
    host.send({ type: 'measure', ...chosen });
  };
  useEffect(() => {
    host.listen((update) => {
      if (update.type === 'ready') {
        setHasProject(update.hasProject);
        measure(host.restore() ?? { all: !update.hasProject });
      } else if (update.type === 'report') {
        setReport(update.report);
        setStatus('');
      } else setStatus(update.message);
    });
  }, []);
  return (
    <main>
      <header>
        <h1>{report?.title ?? 'Tokens'}</h1>
        {filter && <Filters filter={filter} hasProject={hasProject} onChange={measure} />}
      </header>
      <p class="muted" role="status">
        {status || "From the counts in your agents' logs. Nothing here leaves this machine."}
      </p>
      {report && <Report {...report} />}
    </main>
  );
}

function Filters(props: { filter: Filter; hasProject: boolean; onChange: (filter: Filter) => void }) {
  const { filter, hasProject, onChange } = props;
  return (
    <div class="filters">
      <select
        aria-label="Projects"
        value={filter.all ? 'all' : 'this'}
        onChange={({ currentTarget }) => onChange({ ...filter, all: currentTarget.value === 'all' })}
      >
        {hasProject && <option value="this">This project</option>}
        <option value="all">All projects</option>
      </select>
      <select
        aria-label="Period"
        value={filter.days ?? 0}
        onChange={({ currentTarget }) => onChange({ ...filter, days: Number(currentTarget.value) || undefined })}
      >
        <option value={0}>All time</option>
        {PERIODS.map((days) => (
          <option key={days} value={days}>
            Last {days} days
          </option>
        ))}
      </select>
    </div>
  );
}

function Report({ figures, worth, sections, problems }: ReportView) {
  return (
    <>
      <dl>
        {figures.map(({ label, value }) => (
          <div key={label}>
            <dt class="muted">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {worth.map((view) => (
        <section key={view.title} aria-label={view.title}>
          <header>
            <h2>{view.title}</h2>
          </header>
          <Worth worth={view} />
        </section>
      ))}
      {sections.length === 0 && <p>The logs have counted no tokens here yet.</p>}
      {sections.map((section) => (
        <Chart key={section.title} {...section} onOpen={(source) => host.send({ type: 'source', ...source })} />
      ))}
      {problems.map((problem) => (
        <p key={problem} class="muted">
          {problem}
        </p>
      ))}
    </>
  );
}

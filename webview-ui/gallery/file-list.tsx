import { useState } from 'preact/hooks';
import type { FileView } from '../../src/features/gallery/views';
import { host } from './host';

const LISTED_AT_FIRST = 6;
const SHOWN_FOLDERS = 2;
const FORM_NOTES = { current: undefined, 'work-tree': 'work tree', uncertain: 'uncertain' };

/** The files that the pages show. Each opens the viewer where it starts. */
export function FileList({ files }: { files: FileView[] }) {
  const [showsAll, setShowsAll] = useState(false);
  return (
    <div class="files">
      {(showsAll ? files : files.slice(0, LISTED_AT_FIRST)).map((file) => (
        <FileRow key={file.path} file={file} />
      ))}
      {files.length > LISTED_AT_FIRST && (
        <button class="link" onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? 'Show fewer' : `Show all ${files.length}`}
        </button>
      )}
    </div>
  );
}

function FileRow({ file: { path, form, start } }: { file: FileView }) {
  const folders = path.split(/[\\/]/);
  const name = folders.pop();
  // It is the last folders that tell files apart.
  const folder = (folders.length > SHOWN_FOLDERS ? ['…', ...folders.slice(-SHOWN_FOLDERS)] : folders).join('/');
  const open = () => host.send({ type: 'open', to: { tab: 'pages', page: start.page, start } });
  return (
    <button class="list-row" title={path} onClick={open}>
      <span class="clipped">
        {name} <span class="muted">{folder}</span>
      </span>
      <span class="muted">{[form && FORM_NOTES[form], `p. ${start.page}`].filter(Boolean).join(' · ')}</span>
    </button>
  );
}

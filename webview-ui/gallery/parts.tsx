// Small pieces that the gallery and the viewer share.
import type { ComponentChildren } from 'preact';
import type { SharedRequest } from '../../src/front/extension/gallery/messages';
import type { SharedModel } from '../../src/features/gallery/views';
import type { Box } from '../../src/core/pages/model';

export function Icon({ name }: { name: string }) {
  return <span class={`codicon codicon-${name}${name === 'loading' ? ' codicon-modifier-spin' : ''}`} aria-hidden />;
}

export function Notice({ icon, children }: { icon: string; children: ComponentChildren }) {
  return (
    <p class="with-icon" role={icon === 'loading' ? 'status' : undefined}>
      <Icon name={icon} />
      <span>{children}</span>
    </p>
  );
}

/** Boxes for an SVG whose units are the page's pixels. */
export function Boxes({ boxes, kind }: { boxes: Box[]; kind: string }) {
  return (
    <g class={kind}>
      {boxes.map(({ x, y, width, height }) => (
        <rect x={x} y={y} width={width} height={height} />
      ))}
    </g>
  );
}

export function NoPack({ model, send }: { model: SharedModel; send: (request: SharedRequest) => void }) {
  const { busy, problem, hasSession } = model;
  if (busy) {
    return (
      <div class="empty">
        <Notice icon="loading">{busy}</Notice>
      </div>
    );
  }
  return (
    <div class="empty">
      {problem && <Notice icon="error">{problem}</Notice>}
      {!problem && (
        <p>
          {hasSession
            ? 'This session has no pack yet. A preview shows what the agent would get, and calls no model.'
            : 'The pages of your session will appear here.'}
        </p>
      )}
      <button
        class="button primary"
        onClick={() => send({ type: 'run', command: hasSession ? 'review' : 'trySample' })}
      >
        {hasSession ? 'Preview a Pack' : 'Show a Sample'}
      </button>
    </div>
  );
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A message that the terminal shows too, with its commands set as code. */
export function withCommands(message: string): ComponentChildren {
  return message.split('`').map((piece, index) => (index % 2 === 1 ? <span class="code">{piece}</span> : piece));
}

export function formatTime(time: string): string {
  return new Date(time).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
  });
}

<!-- One row of a transcript, with the marks that set it apart. -->
<script lang="ts">
  import type { Snippet } from 'svelte'
  import { provideSought } from '../markdown/sought'
  import type { Row } from './reducer'

  interface Props {
    row: Row
    rewound: boolean
    /** It is the first that came while the reader was away. */
    unread: boolean
    /** A link led to it. */
    target: boolean
    /** The words to mark in it, if it is the target. */
    find?: string
    /** Called when its marked words are on the page. A long text has to be fetched first. */
    onfound: () => void
    children: Snippet
  }
  const { row, rewound, unread, target, find, onfound, children }: Props = $props()

  provideSought({
    get words() {
      return target ? find : undefined
    },
    found: () => onfound(),
  })
</script>

<div class={[row.type, { target, rewound }]} data-row={row.seq}>
  {#if unread}<div class="unread" role="separator" aria-label="New since you left">New</div>{/if}
  {#if rewound && row.type === 'prompt'}<p>Rewound</p>{/if}
  {@render children()}
</div>

<style>
  [data-row] {
    display: flow-root;
  }
  .prose {
    padding: var(--s1) 0;
  }
  .rewound {
    padding-left: var(--s3);
    border-left: 2px dashed var(--fill-strong);
    color: var(--text-3);
  }
  p,
  .unread {
    padding-top: var(--s2);
    font-size: var(--text-xs);
    font-weight: 600;
  }
  .unread {
    display: flex;
    align-items: center;
    gap: var(--s2);
    padding-bottom: var(--s2);
    color: var(--info);
  }
  .unread::after {
    content: '';
    flex: 1;
    border-top: 1px solid;
  }
  .target {
    border-radius: var(--radius);
    animation: found 2s;
  }
  @keyframes found {
    from {
      background: var(--info-soft);
    }
  }
</style>

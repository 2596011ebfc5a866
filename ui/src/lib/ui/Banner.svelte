<script lang="ts">
  import type { LucideIcon } from '@lucide/svelte'
  import type { Snippet } from 'svelte'

  interface Props {
    tone?: 'info' | 'attention' | 'danger'
    icon?: LucideIcon
    children: Snippet
    actions?: Snippet
  }

  const { tone = 'info', icon: Icon, children, actions }: Props = $props()
</script>

<div class="banner {tone}" role={tone === 'danger' ? 'alert' : 'status'}>
  <div class="message">
    {#if Icon}<Icon size={18} />{/if}
    <div class="text">{@render children()}</div>
  </div>
  {#if actions}<div class="actions">{@render actions()}</div>{/if}
</div>

<style>
  .banner {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: var(--s2) var(--s3);
    padding: var(--s3);
    border-radius: var(--radius);
    background: var(--fill);
    color: var(--text);
    font-size: var(--text-s);
    text-align: left;
  }
  .message {
    display: flex;
    flex: 1 1 14rem;
    gap: 10px;
    min-width: 0;
  }
  .message > :global(svg) {
    margin-top: 1px;
    color: var(--tone, var(--text-2));
  }
  .text {
    min-width: 0;
    overflow-wrap: anywhere;
  }
  .actions {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s2);
    margin-left: auto;
  }
  .attention {
    --tone: var(--attention);
    background: var(--attention-soft);
  }
  .danger {
    --tone: var(--danger);
    background: var(--danger-soft);
  }
</style>

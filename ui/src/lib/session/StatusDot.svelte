<!-- @component A session's standing, told by shape as well as colour. -->
<script lang="ts">
  import type { Session } from '../api/types'
  import { standingOf, standings } from './labels'

  const { session }: { session: Session } = $props()
  const standing = $derived(standingOf(session))
</script>

<span class={standing} role="img" aria-label={standings[standing]}></span>

<style>
  span {
    display: inline-block;
    flex: none;
    width: 10px;
    height: 10px;
    border-radius: 50%;
  }
  .idle {
    background: var(--line-strong);
    scale: 0.5;
  }
  .unread {
    background: var(--info);
  }
  .asking {
    background: var(--attention);
    box-shadow: 0 0 0 3px color-mix(in srgb, var(--attention) 25%, transparent);
  }
  .trouble {
    border-radius: 2px;
    background: var(--danger);
    rotate: 45deg;
    scale: 0.9;
  }
  .waiting {
    border: 2px solid var(--text-3);
  }
  .working {
    border: 2px solid color-mix(in srgb, var(--ok) 30%, transparent);
    border-top-color: var(--ok);
    border-right-color: var(--ok);
    scale: 1.2;
    animation: spin 1.1s linear infinite;
  }
  @keyframes spin {
    to {
      rotate: 1turn;
    }
  }
</style>

<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus'
  import Button from '$lib/ui/Button.svelte'
  import HomeBar from './HomeBar.svelte'
  import { overview } from './overview.svelte'
  import SessionList from './SessionList.svelte'
</script>

<nav aria-label="Sessions">
  <HomeBar />
  <div class="launch"><Button icon={Plus} wide href="/app/new">New session</Button></div>
  <div class="list">
    <SessionList />
    {#if overview.empty}<p>Your sessions will be listed here.</p>{/if}
  </div>
</nav>

<style>
  nav {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(18rem, 25vw, 22rem);
    border-right: 1px solid var(--line);
    background: var(--side);
  }
  .launch {
    padding: 0 var(--s3) var(--s1);
  }
  .list {
    position: relative;
    flex: 1;
    min-height: 0;
    padding: 0 var(--s2) var(--s4);
    overflow-y: auto;
  }
  p {
    padding: var(--s5) var(--s3);
    color: var(--text-3);
    font-size: var(--text-s);
    text-align: center;
  }
</style>

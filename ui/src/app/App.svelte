<script lang="ts">
  import { router } from '$lib/router.svelte'
  import Toasts from '$lib/ui/Toasts.svelte'
  import Outlet from './Outlet.svelte'
</script>

<main>
  {#key router.path}<Outlet path={router.path} />{/key}
</main>
<Toasts />

<style>
  main {
    position: fixed;
    inset: var(--viewport-top) 0 auto;
    display: flex;
    flex-direction: column;
    height: var(--viewport-height);
  }
</style>

<!-- @component The launcher as a screen, in thumb reach, under the folders that were used last. -->
<script lang="ts">
  import Folder from '@lucide/svelte/icons/folder'
  import FolderSearch from '@lucide/svelte/icons/folder-search'
  import { place, router } from '$lib/router.svelte'
  import { withTilde } from '$lib/session/folders'
  import { baseName } from '$lib/session/labels'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import TopBar from '$lib/ui/TopBar.svelte'
  import { Launch } from './launch.svelte'
  import Launcher from './Launcher.svelte'

  const launch = new Launch()
  const preset = $derived(router.query.has('dir') ? router.query : undefined)

  // A project's own button names the place once. Choices made after that stand, also across a reload.
  $effect(() => {
    const query = preset
    if (!query) return
    queueMicrotask(() => {
      launch.useMachine(query.get('machine') ?? 'local')
      launch.choose({ dir: query.get('dir')! })
      launch.workspace = query.get('workspace') ?? ''
      router.go(router.path, { replace: true })
    })
  })
</script>

<TopBar title="New session" />
<div class="screen">
  <div class="folders">
    <Group title="Where">
      {#each launch.recent.slice(0, 5) as dir (dir)}
        <Row
          icon={Folder}
          title={baseName(dir)}
          detail={withTilde(dir, launch.machine.home.value)}
          checked={dir === launch.dir}
          onclick={() => launch.choose({ dir })}
        />
      {/each}
      <Row
        icon={FolderSearch}
        title={launch.recent.length > 0 ? 'Another folder…' : 'Browse folders…'}
        onclick={() => place('folder').show()}
      />
    </Group>
  </div>
  <div class="launcher"><Launcher {launch} focus /></div>
</div>

<style>
  .screen {
    display: flex;
    flex: 1;
    flex-direction: column;
    justify-content: safe flex-end;
    width: 100%;
    max-width: var(--column);
    min-height: 0;
    margin: 0 auto;
    overflow-y: auto;
  }
  .folders {
    flex: 0 1 auto;
    min-height: 0;
    padding: var(--s3) var(--s3) var(--s1);
    overflow-y: auto;
  }
  .launcher {
    padding: var(--s2) var(--s3) max(var(--s3), var(--safe-bottom));
  }
  @media (min-width: 900px) {
    .screen {
      justify-content: safe center;
      padding: 0 var(--s3) 8vh;
    }
  }
</style>

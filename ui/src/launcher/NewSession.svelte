<!-- @component The launcher as a screen, in thumb reach, under what was last done in its folder. -->
<script lang="ts">
  import { router } from '$lib/router.svelte'
  import { baseName } from '$lib/session/labels'
  import Empty from '$lib/ui/Empty.svelte'
  import Logo from '$lib/ui/Logo.svelte'
  import TopBar from '$lib/ui/TopBar.svelte'
  import { entryOf } from '../home/arrange'
  import Section from '../home/Section.svelte'
  import { Launch } from './launch.svelte'
  import Launcher from './Launcher.svelte'

  const launch = new Launch()
  const preset = $derived(router.query.has('dir') ? router.query : undefined)
  const earlier = $derived(
    [...launch.machine.sessions.byId.values()]
      .filter(({ archived, repository, spec }) => !archived && [repository, spec.dir].includes(launch.dir))
      .map((session) => entryOf(launch.machine, session))
      .sort((a, b) => b.active - a.active)
      .slice(0, 4),
  )

  // A project's own button names the place once. Choices made after that stand, also across a reload.
  $effect(() => {
    const query = preset
    if (!query) return
    queueMicrotask(() => {
      launch.useMachine(query.get('machine') ?? 'local')
      launch.choose({ dir: query.get('dir')! })
      launch.workspace = query.get('workspace') ?? ''
      launch.checkout = { from: query.get('from') ?? undefined, pull: Number(query.get('pull')) || undefined }
      if (query.has('issue')) void launch.quoteIssue(Number(query.get('issue')))
      router.go(router.path, { replace: true })
    })
  })
</script>

<TopBar title="New session" />
<div class="screen">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="above" tabindex={earlier.length > 0 ? undefined : 0}>
    {#if earlier.length < 3}
      <div class="hello">
        <span><Logo size={48} /></span>
        <Empty title={launch.dir ? `What’s next in ${baseName(launch.dir)}?` : 'What’s first?'}>
          Type / for a command, or @ for a file. You can also attach a picture, or dictate.
        </Empty>
      </div>
    {/if}
    <Section title="Earlier in {baseName(launch.dir)}" entries={earlier} />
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
  .above {
    display: flex;
    flex: 1 1 0;
    flex-direction: column;
    justify-content: safe flex-end;
    min-height: 0;
    padding: 0 var(--s3);
    overflow-y: auto;
    container-type: size;
  }
  .hello {
    display: grid;
    justify-items: center;
    margin: auto;
  }
  .hello > :global(.empty) {
    padding-block: var(--s3);
  }
  .launcher {
    padding: var(--s2) var(--s2) max(var(--s2), var(--safe-bottom));
  }
  @container (max-height: 300px) {
    .hello > span {
      display: none;
    }
  }
  /* The keyboard is up. */
  @container (max-height: 110px) {
    .above > :global(*) {
      display: none;
    }
  }
  @media (min-width: 900px) {
    .screen {
      justify-content: safe center;
      padding: 0 var(--s3) 8vh;
    }
    .above {
      max-height: 20rem;
    }
  }
</style>

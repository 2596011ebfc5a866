<!-- @component A conversation as its agent stored it. It follows a terminal that has it open. -->
<script lang="ts">
  import GitFork from '@lucide/svelte/icons/git-fork'
  import { onMount, untrack } from 'svelte'
  import { call, problemOf } from '$lib/api/client'
  import type { Problem, Schemas } from '$lib/api/types'
  import type { Machine } from '$lib/machine/machine.svelte'
  import { router } from '$lib/router.svelte'
  import { baseName } from '$lib/session/labels'
  import Button from '$lib/ui/Button.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import TopBar from '$lib/ui/TopBar.svelte'
  import { provideSource } from '../chat/source'
  import { Log } from '../chat/transcript/log.svelte'
  import Transcript from '../chat/transcript/Transcript.svelte'
  import { agentTitle, enter, forkConversation, inConversation } from './actions'
  import { dropsAny } from './rewinds'

  const { machine, id }: { machine: Machine; id: string } = $props()

  const at = untrack(() => inConversation(id))
  const page = (query: { before?: number; after?: number } = {}) =>
    call(machine.api.GET('/api/v1/history/{conversation}/events', { params: { ...at.params, query } }))
  const log = new Log(({ before, after }) => page({ before, after }))
  const task = new Task()
  const seq = $derived(Math.max(0, parseInt(router.query.get('seq') ?? '')) || undefined)
  let standing = $state.raw<Schemas['Standing']>()
  let problem = $state.raw<Problem>()

  provideSource({
    get dir() {
      return standing?.working_dir ?? ''
    },
    get online() {
      return machine.online
    },
    blob: (name) => machine.blob(`/api/v1/history/${encodeURIComponent(id)}/blobs/${encodeURIComponent(name)}`),
    image: () => Promise.reject(new Error('Pictures from the folder show once the conversation is continued.')),
  })

  let branch = 0

  /** A new epoch makes the log start over, which takes rewound turns off the screen. */
  function update({ events }: Schemas['Page']) {
    if (dropsAny(events, log.tail.events)) branch++
    log.reset({ epoch: String(branch), events })
  }

  async function look() {
    const asked = call(machine.api.GET('/api/v1/history/{conversation}', at))
    const [now, first] = await Promise.all([asked, log.ready ? undefined : page()])
    if (first) update(first)
    else if (now.held || standing?.held || now.active_at !== standing?.active_at) update(await page())
    standing = now
    problem = undefined
  }

  onMount(() => {
    let timer: ReturnType<typeof setTimeout>
    let open = true
    async function watch() {
      if (!document.hidden || !log.ready) await look().catch((error) => (problem = problemOf(error)))
      if (open) timer = setTimeout(watch, standing?.held ? 1500 : 5000)
    }
    watch()
    return () => {
      open = false
      clearTimeout(timer)
    }
  })

  const proceed = () => enter(machine, call(machine.api.POST('/api/v1/history/{conversation}/continue', at)), true)
  const held = {
    detail: 'Open in a terminal, so you are watching.',
    remedy: 'Quit it there to go on here, or fork it.',
  }
  const trouble = $derived(task.problem ?? problem)
</script>

<TopBar
  title={standing?.title ?? 'Conversation'}
  subtitle={standing && `${baseName(standing.working_dir)} · ${agentTitle(machine, standing.agent)}`}
  back="/app/recent"
/>
<Transcript {log} {seq} find={router.query.get('find') ?? undefined}>
  {#snippet turnActions(turn)}
    <IconButton
      icon={GitFork}
      label="Fork from here"
      disabled={task.busy}
      onclick={() => task.run(() => forkConversation(machine, id, turn))}
    />
  {/snippet}
</Transcript>
<div class="dock">
  {#if trouble}<ProblemNote problem={trouble} />{/if}
  {#if standing?.held}
    <ProblemNote tone="info" problem={held} />
    <Button wide icon={GitFork} busy={task.busy} onclick={() => task.run(() => forkConversation(machine, id))}>
      Fork
    </Button>
  {:else if standing}
    <Button wide variant="primary" busy={task.busy} onclick={() => task.run(proceed)}>
      {standing.session ? 'Open its session' : 'Continue here'}
    </Button>
  {/if}
</div>

<style>
  .dock {
    display: grid;
    gap: var(--s2);
    width: 100%;
    max-width: var(--column);
    margin-inline: auto;
    padding: var(--s2) var(--s4) calc(var(--s3) + var(--safe-bottom));
  }
</style>

<!-- @component The composer for a first prompt, under the choice of where it runs. -->
<script lang="ts">
  import { place } from '$lib/router.svelte'
  import FolderPicker from '$lib/session/FolderPicker.svelte'
  import Button from '$lib/ui/Button.svelte'
  import Shield from '@lucide/svelte/icons/shield-check'
  import { canContain } from '../contain/contain'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import AccountRows from '../accounts/AccountRows.svelte'
  import { DEFAULT } from '../accounts/accounts'
  import { checkLogins, signedOut } from '../accounts/logins'
  import SignedOut from '../accounts/SignedOut.svelte'
  import Faults from './Faults.svelte'
  import ModeChip from '../chat/composer/ModeChip.svelte'
  import ModelChip from '../chat/composer/ModelChip.svelte'
  import PromptBox from '../chat/composer/PromptBox.svelte'
  import { whileTyping } from '../chat/composer/typing.svelte'
  import { Launch } from './launch.svelte'
  import Where from './Where.svelte'

  const { launch = new Launch(), focus }: { launch?: Launch; focus?: boolean } = $props()
  const { machine, agent, task } = $derived(launch)
  const picker = place('folder')

  $effect(() => checkLogins(machine))

  whileTyping(
    () => launch.draft.text,
    () => (launch.project && agent && !launch.worktree && !machine.offline ? launch.request : undefined),
    (body) => machine.api.POST('/api/v1/sessions/expect', { body }),
  )

  function start() {
    if (launch.dir) void launch.start()
    else picker.show()
  }
</script>

<section aria-label="Launcher">
  {#if task.problem}
    <ProblemNote problem={task.problem} />
  {:else if agent?.problem}
    <ProblemNote tone="attention" problem={agent.problem} />
  {:else if agent && signedOut(machine, agent.name, launch.account)}
    <SignedOut {machine} agent={agent.name} account={launch.account} />
  {/if}
  {#if agent}<Faults {machine} agent={agent.name} />{/if}
  {#if launch.mode === 'yolo' && canContain(agent)}
    <Button variant="ghost" icon={Shield} onclick={() => launch.choose({ mode: 'contained' })}>
      Use Contained: no asks, and no way out
    </Button>
  {/if}
  <PromptBox
    {machine}
    draft={launch.draft}
    label="Prompt"
    placeholder="What should the agent do?"
    commands={agent?.commands}
    findPaths={(query) => launch.paths(query)}
    focus={focus ? 'always' : undefined}
    yolo={launch.mode === 'yolo'}
    action="Start"
    busy={task.busy}
    onsend={start}
  >
    {#snippet head()}<Where {launch} onbrowse={() => picker.show()} />{/snippet}
    {#snippet choices()}
      <ModeChip
        mode={launch.mode}
        offered={launch.modes}
        uncontained={agent?.uncontained}
        onchange={(mode) => launch.choose({ mode })}
      />
      <ModelChip
        models={launch.models}
        model={launch.model?.id}
        effort={launch.effort}
        account={launch.account}
        onmodel={({ id }) => launch.choose({ model: id })}
        oneffort={(effort) => launch.choose({ effort })}
      >
        <Group>
          <Row title="Try several at once" detail="Compare agents or models on this task" href="/app/compare?new=1" />
        </Group>
        <AccountRows
          {machine}
          agent={agent?.name ?? ''}
          value={launch.account ?? DEFAULT}
          onchange={(name) => launch.useAccount(name)}
        />
      </ModelChip>
    {/snippet}
  </PromptBox>
</section>
<FolderPicker
  {machine}
  cloneable
  open={picker.open}
  onpick={(dir) => launch.choose({ dir })}
  onclose={() => picker.close()}
/>

<style>
  section {
    --field-least: max(var(--tap), var(--viewport-height) * 0.42 - 110px);
    --field-height: max(4.25rem, var(--viewport-height) * 0.64 - 160px);
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
  }
  @media (min-width: 900px) and (min-height: 500px) {
    section {
      --field-least: 6rem;
    }
  }
</style>

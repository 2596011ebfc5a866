<!-- @component The composer for a first prompt, under the choice of where it runs. -->
<script lang="ts">
  import { place } from '$lib/router.svelte'
  import FolderPicker from '$lib/session/FolderPicker.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import { checkLogins, signedOut } from '../accounts/logins'
  import SignedOut from '../accounts/SignedOut.svelte'
  import PromptBox from '../chat/composer/PromptBox.svelte'
  import Choices from './Choices.svelte'
  import { Launch } from './launch.svelte'
  import Where from './Where.svelte'

  const { launch = new Launch(), focus }: { launch?: Launch; focus?: boolean } = $props()
  const { machine, agent, task } = $derived(launch)
  const picker = place('folder')

  $effect(() => checkLogins(machine))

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
  {:else if agent && signedOut(machine, agent.name, launch.extras.account)}
    <SignedOut {machine} agent={agent.name} account={launch.extras.account} />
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
    {#snippet choices()}<Choices {launch} />{/snippet}
  </PromptBox>
</section>
<FolderPicker {machine} open={picker.open} onpick={(dir) => launch.choose({ dir })} onclose={() => picker.close()} />

<style>
  section {
    --field-least: min(6rem, var(--viewport-height) * 0.16);
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--s2);
  }
</style>
